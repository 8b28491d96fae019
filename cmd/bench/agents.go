//go:build linux

package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"freegent/providers/mockmodel"
)

const (
	chatPath      = "/chat/completions"
	responsesPath = "/responses"
)

// agent says how to run one program against the model, with update checks,
// telemetry and approvals off, and all else as it comes. In its texts $URL is
// the model's address, $DIR the project and $LOG a file for a log.
type agent struct {
	name string
	// native is a pattern for the real program, where npm installs a launcher for it.
	native, api      string
	screen, headless string
	env              []string
	files            map[string]string
	shell            func(command string) mockmodel.Reply

	// program and install are found on this machine. install counts as its size.
	program, install string
}

func (a agent) String() string { return a.name }

func calls(tool, argument string) func(string) mockmodel.Reply {
	return func(command string) mockmodel.Reply { return mockmodel.Call(tool, mockmodel.Args{argument: command}) }
}

func describedBash(command string) mockmodel.Reply {
	return mockmodel.Call("bash", mockmodel.Args{"command": command, "description": "Benchmark step"})
}

const ourFlags = "--log-file $LOG --api-url $URL --model mock"

var freegent = agent{
	name: "freegent", api: chatPath, shell: calls("shell", "command"),
	screen: ourFlags, headless: "agent " + ourFlags + " -m",
}

var peers = []agent{{
	name: "codex", native: "@openai/codex-linux-*/vendor/*/bin/codex", api: responsesPath, headless: "exec", shell: calls("exec_command", "cmd"),
	files: map[string]string{
		"~/.codex/app-server-daemon/settings.json": `{"updater": {"autoUpdateEnabled": false}}`,
		"~/.codex/config.toml": `model = "mock"
model_provider = "bench"
model_context_window = 1000000
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
otel = { metrics_exporter = "none" }
features = { api_key_model_discovery = false, apps = false, daemon_updates = false, in_app_updates = false, plugins = false, remote_plugin = false }
[model_providers.bench]
name = "bench"
base_url = "$URL"
wire_api = "responses"
[projects."$DIR"]
trust_level = "trusted"
`,
	},
}, {
	name: "crush", api: chatPath, screen: "--yolo", headless: "run --quiet", shell: describedBash,
	env: []string{"CRUSH_DISABLE_METRICS=1", "CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1"},
	files: map[string]string{
		// Without this it opens on a question.
		".crush/init": "",
		"~/.config/crush/crush.json": `{
			"providers": {"bench": {"type": "openai-compat", "base_url": "$URL", "api_key": "none",
				"models": [{"id": "mock", "name": "mock", "context_window": 1000000, "default_max_tokens": 32000}]}},
			"models": {"large": {"provider": "bench", "model": "mock"}, "small": {"provider": "bench", "model": "mock"}}}`,
	},
}, {
	name: "pi", api: chatPath, headless: "--print", shell: calls("bash", "command"),
	env: []string{"PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0"},
	files: map[string]string{
		"~/.pi/agent/settings.json": `{"defaultProvider": "bench", "defaultModel": "mock"}`,
		"~/.pi/agent/models.json": `{"providers": {"bench": {"api": "openai-completions", "baseUrl": "$URL", "apiKey": "none",
			"models": [{"id": "mock", "contextWindow": 1000000, "maxTokens": 32000}]}}}`,
	},
}, {
	name: "opencode", native: "opencode-linux-*/bin/opencode", api: chatPath, headless: "run --auto", shell: describedBash,
	env: []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1"},
	files: map[string]string{
		"~/.config/opencode/opencode.json": `{"model": "bench/mock", "autoupdate": false, "share": "disabled",
			"provider": {"bench": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "$URL", "apiKey": "none"},
				"models": {"mock": {"name": "mock", "limit": {"context": 1000000, "output": 32000}}}}}}`,
		// These two keep it from trying to install its plugin package at each start.
		"~/.config/opencode/node_modules/.keep": "",
		"~/.config/opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`,
	},
}}

// installed returns those that are on PATH.
func installed(agents []agent) (found []agent) {
	for _, a := range agents {
		path, err := exec.LookPath(a.name)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil {
			a.locate(path)
			found = append(found, a)
		}
	}
	return found
}

// locate looks behind npm's launchers, whose time would count against the program.
func (a *agent) locate(path string) {
	a.program, a.install = path, path
	before, inside, fromNPM := strings.Cut(path, "/node_modules/")
	if !fromNPM {
		return
	}
	// A global install keeps a package's dependencies inside it, and a local one beside it.
	modules := before + "/node_modules"
	a.install = modules
	if own := packageAt(modules, inside); len(matches(own, "node_modules")) > 0 && filepath.Base(before) == "lib" {
		a.install, modules = own, own+"/node_modules"
	}
	if builds := matches(modules, a.native); a.native != "" && len(builds) > 0 {
		// The others are variants, for older processors or another C library.
		a.program = slices.MinFunc(builds, func(x, y string) int { return len(x) - len(y) })
		a.install = packageAt(modules, strings.TrimPrefix(a.program, modules+"/"))
	}
}

func matches(folder, pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(folder, pattern))
	return found
}

// packageAt returns the folder of the package that holds a file of node_modules.
func packageAt(modules, file string) string {
	parts := strings.Split(file, "/")
	if strings.HasPrefix(file, "@") {
		return filepath.Join(modules, parts[0], parts[1])
	}
	return filepath.Join(modules, parts[0])
}
