package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// unattended keeps programs from waiting for a person.
	unattended = "TERM=dumb PAGER=cat GIT_PAGER=cat EDITOR=true VISUAL=true GIT_EDITOR=true GIT_TERMINAL_PROMPT=0 PYTHONUNBUFFERED=1"
	// noUpdateChecks spares the user a question about a host that the command has no need of.
	noUpdateChecks = "npm_config_update_notifier=false NO_UPDATE_NOTIFIER=1 PIP_DISABLE_PIP_VERSION_CHECK=1 NEXT_TELEMETRY_DISABLED=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 CHECKPOINT_DISABLE=1"
	// secretWords mark a variable as a credential, when they are a whole part of its name.
	secretWords = "KEY APIKEY TOKEN AUTHTOKEN SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS PAT PGPASSWORD"
	// userSockets lead to the user's session, and only mislead where it is closed.
	userSockets = "SSH_AUTH_SOCK SSH_AGENT_PID TMUX TMUX_PANE DBUS_SESSION_BUS_ADDRESS GPG_TTY"
	loopbacks   = "localhost,127.0.0.1,::1,0.0.0.0"
)

// environment never has a provider's key. Outside the sandbox, which the user
// has to allow, it keeps their other credentials, as git push needs them.
func (s *Sandbox) environment(outside bool) []string {
	if env := s.environments[outside]; env != nil {
		return env
	}
	names, values := s.options.Keys()
	env := slices.DeleteFunc(slices.Clone(s.policy.Env()), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		holdsKey := slices.ContainsFunc(values, func(key string) bool { return strings.Contains(value, key) })
		// Bash would run the file that BASH_ENV names before each command.
		return holdsKey || slices.Contains(names, name) || name == "BASH_ENV" || !outside && looksSecret(name)
	})
	env = withVariables(env, append(strings.Fields(unattended), "PWD="+s.policy.Root())...)
	if s.policy.Getenv("SHELL") == "" {
		// Else bash looks the user up, which doubles the time that it takes to start.
		env = append(env, "SHELL=/bin/sh")
	}
	if !outside {
		env = withVariables(env, append(s.npmSettings(), strings.Fields(noUpdateChecks)...)...)
	}
	s.environments[outside] = env
	return env
}

func looksSecret(name string) bool {
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	words := strings.Fields(secretWords)
	return slices.Contains(strings.Fields(userSockets), name) ||
		slices.ContainsFunc(strings.Split(strings.ToUpper(name), "_"), func(part string) bool { return slices.Contains(words, part) })
}

func (s *Sandbox) confinedEnvironment(proxyPort int, readOnly bool) []string {
	temp, _ := s.policy.TempDir() // It exists, as the bounds have been made.
	port := strconv.Itoa(proxyPort)
	set := []string{"TMPDIR=" + temp, "NO_PROXY=" + loopbacks, "no_proxy=" + loopbacks, "NODE_USE_ENV_PROXY=1"}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		set = append(set, name+"=http://127.0.0.1:"+port)
	}
	// Java does not read those. JAVA_TOOL_OPTIONS would reach more programs, but each would print it.
	java := " -Dhttp.proxyHost=127.0.0.1 -Dhttps.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + port + " -Dhttps.proxyPort=" + port
	set = append(set, "GRADLE_OPTS="+s.policy.Getenv("GRADLE_OPTS")+java,
		"MAVEN_OPTS="+s.policy.Getenv("MAVEN_OPTS")+java+" -Daether.connector.http.useSystemProperties=true")
	if readOnly {
		// Builds fail without a cache that they can write.
		set = append(set, "XDG_CACHE_HOME="+temp+"/cache", "GOCACHE="+temp+"/cache/go-build", "npm_config_cache="+temp+"/cache/npm", "GIT_OPTIONAL_LOCKS=0")
	}
	return withVariables(s.environment(false), set...)
}

func withVariables(env []string, set ...string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name := entry[:strings.IndexByte(entry, '=')+1]
		return slices.ContainsFunc(set, func(other string) bool { return strings.HasPrefix(other, name) })
	})
	return append(kept, set...)
}

// npmSettings keeps the user's registries, although the file that names them is
// hidden for its tokens.
func (s *Sandbox) npmSettings() []string {
	text, _ := os.ReadFile(filepath.Join(s.policy.Home(), ".npmrc"))
	var kept strings.Builder
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		safe := strings.HasSuffix(key, "registry") || slices.Contains([]string{"cafile", "ignore-scripts", "save-exact", "legacy-peer-deps", "audit", "fund"}, key)
		if safe && !strings.Contains(value, "@") {
			kept.WriteString(line)
		}
	}
	temp, err := s.policy.TempDir()
	if kept.Len() == 0 || err != nil || os.WriteFile(temp+"/.npmrc", []byte(kept.String()), 0o600) != nil {
		return nil
	}
	return []string{"NPM_CONFIG_USERCONFIG=" + temp + "/.npmrc"}
}
