package policy

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Paths under the home folder, and under the configuration folder, that hold
// credentials. They are strings, split on first use, to keep start-up free.
const (
	homeCredentials = `.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .git-credential-cache
		.npmrc .yarnrc.yml .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .composer/auth.json
		.m2/settings.xml .gradle/gradle.properties .terraform.d/credentials.tfrc.json .terraformrc .vault-token
		.pgpass .my.cnf .s3cfg .boto .password-store .pki .mozilla .Xauthority .bash_history .zsh_history
		.local/share/keyrings .local/share/freegent .cache/huggingface/token .cache/huggingface/stored_tokens
		.codex/auth.json .claude/.credentials.json .gemini/oauth_creds.json .local/share/opencode/auth.json`
	configCredentials = `freegent gcloud gh glab-cli hub git/credentials github-copilot op doctl rclone sops
		containers/auth.json pypoetry/auth.toml composer/auth.json google-chrome chromium BraveSoftware`
	macCredentials = "Library/Keychains\nLibrary/Cookies\nLibrary/Safari\nLibrary/Application Support/Google/Chrome\nLibrary/Application Support/Firefox"
	// credentialVariables name files that hold credentials, or sockets that lend them.
	credentialVariables = `SSH_AUTH_SOCK GNUPGHOME KUBECONFIG AWS_SHARED_CREDENTIALS_FILE DOCKER_CONFIG
		GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG GH_CONFIG_DIR NETRC NPM_CONFIG_USERCONFIG XAUTHORITY`
	systemCredentials = `/etc/shadow /etc/gshadow /run/secrets /var/run/docker.sock /run/containerd /run/podman`
)

// credentials lists what no tool may read, whether or not it exists now.
func (p *Policy) credentials(extra []string) []string {
	paths := append(strings.Fields(systemCredentials), extra...)
	add := func(dir string, names ...string) {
		if filepath.IsAbs(dir) {
			for _, name := range names {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	add(p.home, strings.Fields(homeCredentials)...)
	add(filepath.Join(p.home, ".config"), strings.Fields(configCredentials)...)
	add(p.Getenv("XDG_CONFIG_HOME"), strings.Fields(configCredentials)...)
	add(p.Getenv("XDG_DATA_HOME"), "freegent", "keyrings")
	add(p.Getenv("XDG_RUNTIME_DIR"), "freegent", "bus", "systemd", "gnupg", "keyring", "docker.sock", "podman", "containers")
	add(p.Getenv("CARGO_HOME"), "credentials", "credentials.toml")
	if runtime.GOOS == "darwin" {
		add(p.home, strings.Split(macCredentials, "\n")...)
	}
	for name := range strings.FieldsSeq(credentialVariables) {
		paths = append(paths, filepath.SplitList(p.Getenv(name))...)
	}
	tmux, _, _ := strings.Cut(p.Getenv("TMUX"), ",")
	paths = append(paths, tmux, "/tmp/tmux-"+strconv.Itoa(os.Getuid()), strings.TrimPrefix(p.Getenv("DOCKER_HOST"), "unix://"))

	var resolved []string
	folders := map[string]string{}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		// Most share a folder, so each costs one system call.
		dir, name := filepath.Split(filepath.Clean(path))
		if folders[dir] == "" {
			folders[dir] = realPath(dir)
		}
		path = filepath.Join(folders[dir], name)
		if isLink(path) {
			path = realPath(path)
		}
		// A variable set to /dev/null turns its file off.
		if !Within(path, "/dev") && !Within(p.home, path) {
			resolved = append(resolved, path)
		}
	}
	slices.Sort(resolved)
	return slices.Compact(resolved)
}

// cache is a folder that builds write to.
type cache struct {
	path string
	// program needs the folder. Where it is installed a missing folder is
	// made for it, since it cannot make one from inside the sandbox.
	program string
}

// buildCaches names each cache, and not all of ~/.cache, since shells run
// start-up code from there.
func (p *Policy) buildCaches() []cache {
	or := func(variable, dir, name string) string {
		if set := filepath.SplitList(p.Getenv(variable)); len(set) > 0 && filepath.IsAbs(set[0]) {
			return set[0]
		}
		return filepath.Join(dir, name)
	}
	shared := or("XDG_CACHE_HOME", p.home, ".cache")
	native := shared
	if runtime.GOOS == "darwin" {
		native = filepath.Join(p.home, "Library/Caches")
	}
	gopath, cargo := or("GOPATH", p.home, "go"), or("CARGO_HOME", p.home, ".cargo")
	gradle := or("GRADLE_USER_HOME", p.home, ".gradle")
	all := []cache{
		{or("GOCACHE", native, "go-build"), "go"},
		{or("GOMODCACHE", gopath, "pkg/mod"), "go"},
		{gopath + "/pkg/sumdb", "go"},
		{or("npm_config_cache", p.home, ".npm"), "npm"},
		{or("PIP_CACHE_DIR", native, "pip"), "pip"},
		{or("UV_CACHE_DIR", shared, "uv"), "uv"},
		{or("CCACHE_DIR", native, "ccache"), "ccache"},
		{cargo + "/registry", "cargo"}, {cargo + "/git", "cargo"},
		{cargo + "/.package-cache", ""}, {cargo + "/.package-cache-mutate", ""}, {cargo + "/.global-cache", ""},
		{gradle + "/caches", "gradle"}, {gradle + "/wrapper", "gradle"}, {gradle + "/daemon", "gradle"},
		{gradle + "/native", "gradle"}, {gradle + "/.tmp", "gradle"},
		{p.home + "/.m2/repository", "mvn"},
		{p.home + "/.nuget/packages", "dotnet"},
		{p.home + "/.bun/install/cache", "bun"},
		{p.home + "/.yarn/berry", ""},
		{p.home + "/.local/share/pnpm/store", "pnpm"},
		{native + "/pypoetry", "poetry"},
		{native + "/node-gyp", ""},
	}
	for program := range strings.FieldsSeq("golangci-lint staticcheck yarn pnpm deno composer zig sccache") {
		all = append(all, cache{native + "/" + program, program})
	}
	var usable []cache
	for _, c := range all {
		if p.home != "" && filepath.IsAbs(c.path) {
			if c.path = realPath(c.path); !Within(p.home, c.path) && !Within(p.root, c.path) {
				usable = append(usable, c)
			}
		}
	}
	return usable
}

func (p *Policy) inCache(path string) bool {
	return slices.ContainsFunc(p.caches(), func(c cache) bool { return Within(path, c.path) })
}

// makeCaches returns the caches that exist, once it has made the missing ones
// of installed programs.
func (p *Policy) makeCaches() []string {
	dirs := filepath.SplitList(p.Getenv("PATH"))
	var paths []string
	for _, c := range p.caches() {
		installed := func(dir string) bool { return exists(filepath.Join(dir, c.program)) }
		if exists(c.path) || c.program != "" && slices.ContainsFunc(dirs, installed) && os.MkdirAll(c.path, 0o755) == nil {
			paths = append(paths, c.path)
		}
	}
	return paths
}
