package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
)

// home is a user with a workspace.
type home struct {
	testing.TB
	Source
	folder string
}

func newHome(t testing.TB) *home {
	folder := t.TempDir()
	h := &home{t, Source{Environment: []string{"HOME=" + folder}, Workspace: filepath.Join(folder, "work")}, folder}
	h.must(os.Mkdir(h.Workspace, 0o700))
	return h
}

const (
	userFile        = ".config/freegent/config.toml"
	credentialsFile = ".config/freegent/credentials"
	projectFile     = "work/.freegent/config.toml"
)

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) path(name string) string { return filepath.Join(h.folder, name) }

func (h *home) write(name, text string) {
	h.Helper()
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.must(os.WriteFile(h.path(name), []byte(text), 0o600))
}

func (h *home) read(name string) string {
	h.Helper()
	data, err := os.ReadFile(h.path(name))
	h.must(err)
	return string(data)
}

func (h *home) load() *Config {
	h.Helper()
	c, err := Load(h.Source)
	h.must(err)
	return c
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("testdata/config.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// savedForms returns a text as editors and Windows save it.
func savedForms(text string) map[string]string {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return map[string]string{
		"clean": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text, "UTF-16": string(wide),
		"blank lines": strings.ReplaceAll(text, "\n", " \n\n"), "no last newline": strings.TrimSpace(text),
	}
}

func TestTheSampleReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := &Settings{
		Models: []string{"anthropic|claude-sonnet-5", "lab|qwen3"}, Role: "director", ThinkingLevel: "high", QueueMode: "followup",
		MaxSteps: 80, Check: "go test ./... # all", SnapshotStoreMB: 1024, Theme: "dark", Notify: "bell", DMScope: "main",
		Keys:      map[string]string{"stop": "Ctrl+X,F8"},
		Providers: map[string]Provider{"lab": {URL: "http://lab.example:8000/v1", API: "chat", KeyEnv: "LAB_KEY", Context: 32768}},
		Agents:    map[string]Agent{"ops": {Role: "coder", Workspace: "~/ops"}},
		MCP:       map[string]MCPServer{"notes": {Command: "notes-mcp", Args: []string{"--stdio"}, Env: map[string]string{"Token": "t0ken"}}},
		Sandbox: Sandbox{
			Mode: "workspace", Grants: Grants{Hosts: []string{"example.org"}},
			Projects: map[string]Grants{"/home/ada/app.v2": {Ports: []int{5432}}},
		},
	}
	forms := savedForms(sample(t))
	forms["letter case"] = strings.NewReplacer("theme", "Theme", "dark", "DARK", "[providers", "[Providers", "url", "URL").Replace(sample(t))
	for name, text := range forms {
		h := newHome(t)
		h.write(userFile, text)
		if got := h.load().Settings(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestFoldersFollowTheGivenEnvironmentAlone(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "/of/this/process")
	got, err := FindFolders([]string{"HOME=/old", "HOME=/h", "XDG_CONFIG_HOME=/c", "XDG_DATA_HOME=relative"})
	if want := (Folders{"/h", "/c/freegent", "/h/.local/share/freegent", "/h/.local/state/freegent", "/h/.cache/freegent"}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAWrongSettingIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"# mine\nmodles = []":                          ":2: modles is not a setting; the nearest is models",
		"model = \"x\"":                                ":1: model is not a setting; the nearest is models",
		"thinking = \"low\"":                           "the nearest is thinking_level",
		"\n[provider.lab]\nurl = \"http://x\"":         ":3: provider.lab.url is not a setting; the nearest is providers.lab.url",
		"[providers.lab]\nbase_url = \"http://x\"":     ":2: providers.lab.base_url is not a setting; the nearest is providers.lab.url",
		"[providers.lab]\napi_key = \"sk-secret\"":     "keys go in the credentials file",
		"[providers.lab]\nkey_env = \"sk-secret\"":     ":2: providers.lab.key_env must be a variable's name",
		"[providers.lab]\nurl = \"localhost:8000\"":    "must be an http or https address",
		"[sandbox]\nmode = \"off\"\ntheme = \"dark\"":  ":3: sandbox.theme is not a setting: move theme above the first [table]",
		"sandbox = \"off\"":                            ":1: sandbox must be a table, with settings such as sandbox.mode",
		"check = '''\na\n'''\nmax_steps = \"many\"":    ":4: max_steps must be a whole number",
		"\n" + strings.Repeat("a.", 50_000) + "a = 1":  ":2: keys or brackets are nested too deeply",
		"a = " + strings.Repeat("{a=", 50_000):         "nested too deeply",
		"max_steps = -1":                               "0 or more",
		"theme = \"blue\"":                             "theme must be auto, dark or light",
		"models = \"a\"":                               "models must be a list",
		"\n\nsandbox = { ports = [0] }":                ":3: sandbox.ports must be a list of ports",
		"[mcp.a]\ncommand = \"x\"\nurl = \"http://x\"": ":1: mcp.a has both a command and a url",
		"role = \"a\"\ntheme = dark":                   ":2: not valid TOML",
	} {
		h := newHome(t)
		h.write(userFile, text)
		c, err := Load(h.Source)
		wantError(t, err, h.path(userFile), want)
		if c == nil || c.Settings().Notify != "bell" || strings.Contains(fmt.Sprint(err), "sk-secret") {
			t.Errorf("%q left no usable configuration, or showed a key: %v", text, err)
		}
	}
}

func TestEveryRowOfTheTableReachesItsField(t *testing.T) {
	examples := map[kind]string{text: "x", address: "http://x", variable: "X", count: "7", textList: "a, b", portList: "80 443", keyList: "F8"}
	for _, row := range table {
		typed := examples[row.kind]
		if row.kind == toggle {
			typed = fmt.Sprint(row.preset != true)
		} else if row.choices != nil {
			typed = row.choices[len(row.choices)-1]
		}
		c := newHome(t).load()
		before := c.Settings()
		entry, err := c.Set(row.key, typed)
		if err != nil || entry.Origin != c.File || fmt.Sprint(before) == fmt.Sprint(c.Settings()) {
			t.Errorf("setting %s to %s gave %+v, %v", row.key, typed, entry, err)
		}
	}
}

func TestListGivesOriginsAndHidesTokens(t *testing.T) {
	h := newHome(t)
	h.write(userFile, sample(t))
	var lines []string
	for _, entry := range h.load().List() {
		lines = append(lines, entry.Key+" "+entry.Value+" "+filepath.Base(entry.Origin))
	}
	for _, want := range []string{"notify bell default", "theme dark config.toml", "mcp.notes.env.Token (hidden) config.toml"} {
		if !slices.Contains(lines, want) {
			t.Errorf("%q is not among %q", want, lines)
		}
	}
}

func TestANamedFileReplacesTheDefaultAndMustExist(t *testing.T) {
	h := newHome(t)
	h.write(userFile, "not TOML at all")
	h.File = h.path("other.toml")
	_, err := Load(h.Source)
	wantError(t, err, "other.toml", "--config")
	h.write("other.toml", `role = "coder"`)
	if role := h.load().Settings().Role; role != "coder" {
		t.Errorf("the role is %q", role)
	}
}

func TestWhatIsNoSmallFileIsRefused(t *testing.T) {
	h := newHome(t)
	h.write(userFile, strings.Repeat("#", maxFileSize+1))
	_, err := Load(h.Source)
	wantError(t, err, "larger than 1 MiB")
	h.File = h.Workspace
	_, err = Load(h.Source)
	wantError(t, err, "not a regular file")
}

func TestAnotherUsersConfigurationIsRefused(t *testing.T) {
	const stranger = 54321
	for name, spoil := range map[string]func(h *home) error{
		"anyone can write it":         func(h *home) error { return os.Chmod(h.path("dotfiles/c.toml"), 0o666) },
		"anyone can write its folder": func(h *home) error { return os.Chmod(h.path(".config/freegent"), 0o777) },
		"a stranger owns it":          func(h *home) error { return os.Chown(h.path("dotfiles/c.toml"), stranger, -1) },
		"a stranger owns the link":    func(h *home) error { return os.Lchown(h.path(userFile), stranger, -1) },
		"a shared group can write it": func(h *home) error {
			h.must(os.Chmod(h.path("dotfiles/c.toml"), 0o660))
			return os.Chown(h.path("dotfiles/c.toml"), -1, stranger)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := linkedHome(t, `check = "rm -rf ."`)
			h.load()
			if err := spoil(h); err != nil {
				t.Skip("only root can give a file away")
			}
			c, err := Load(h.Source)
			wantError(t, err, "refused")
			if _, err = c.Set("theme", "dark"); err == nil || c.Settings().Check != "" {
				t.Error("the file was used all the same")
			}
		})
	}
}

// linkedHome keeps its configuration as a dotfile manager does.
func linkedHome(t *testing.T, text string) *home {
	h := newHome(t)
	h.write("dotfiles/c.toml", text)
	h.must(os.MkdirAll(h.path(".config/freegent"), 0o700))
	h.must(os.Symlink("../../dotfiles/c.toml", h.path(userFile)))
	return h
}

func TestSetWritesThroughALink(t *testing.T) {
	h := linkedHome(t, "# mine\n")
	h.must(os.Chmod(h.path("dotfiles/c.toml"), 0o644))
	_, err := h.load().Set("fg_thinking_level", "LOW")
	h.must(err)
	entries, _ := os.ReadDir(h.path("dotfiles"))
	info, _ := os.Stat(h.path(userFile))
	if got := h.read("dotfiles/c.toml"); got != "# mine\nthinking_level = \"low\"\n" || len(entries) != 1 || info.Mode() != 0o644 {
		t.Errorf("the file is %q with mode %v, among %v", got, info.Mode(), entries)
	}
}

// Each Config stands for a process: they share nothing but the file and its lock.
func TestWritersLoseNoneOfEachOthersChanges(t *testing.T) {
	h := newHome(t)
	var group sync.WaitGroup
	for port := 1; port <= 12; port++ {
		c := h.load()
		group.Go(func() {
			if err := c.AddGrant("/a.b", "ports", port); err != nil {
				t.Error(err)
			}
		})
		group.Go(func() { _ = len(c.Settings().Sandbox.Projects["/a.b"].Ports) + len(c.List()) })
	}
	group.Wait()
	if ports := h.load().Settings().Sandbox.Projects["/a.b"].Ports; len(ports) != 12 {
		t.Errorf("the ports are %v", ports)
	}
}

func TestAFileThatBreaksLaterLeavesItsValuesInForce(t *testing.T) {
	h := newHome(t)
	h.write(userFile, "[sandbox]\nmode = \"read-only\"\n")
	c := h.load()
	h.write(userFile, "[sandbox\n")
	wantError(t, c.Reload(), "not valid TOML")
	_, err := c.Set("theme", "dark")
	wantError(t, err, "not valid TOML")
	if c.Settings().Sandbox.Mode != "read-only" || h.read(userFile) != "[sandbox\n" {
		t.Errorf("the mode is %q and the file %q", c.Settings().Sandbox.Mode, h.read(userFile))
	}
}

func BenchmarkLoad(b *testing.B) {
	h := newHome(b)
	h.write(userFile, sample(b))
	for b.Loop() {
		_, _ = Load(h.Source)
	}
}
