package models

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"freegent/app/config"
	"freegent/app/protocol"
)

// user is what a session starts from. Nothing in this file makes a request.
type user struct {
	// keys are variables, each set to a key of its own.
	keys     string
	settings string
	stored   string
	options  protocol.Options
}

func (u user) start(t testing.TB) (*Models, error) {
	t.Helper()
	home := t.TempDir()
	u.options.Environment = append(u.options.Environment, "HOME="+home, localServersVariable+"=none")
	for variable := range strings.FieldsSeq(u.keys) {
		u.options.Environment = append(u.options.Environment, variable+"=key-of-"+variable)
	}
	file := filepath.Join(home, "config.toml")
	if err := os.WriteFile(file, []byte(u.settings), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := config.Load(config.Source{Environment: u.options.Environment, File: file})
	if err != nil {
		t.Fatal(err)
	}
	return New(loaded, u.options, u.stored)
}

func (m *Models) names() string {
	var names []string
	for _, choice := range m.rotation {
		names = append(names, choice.Name())
	}
	return strings.Join(names, " ")
}

type flags = protocol.Options

const (
	elsewhere = "http://elsewhere.example/v1"
	listed    = `models = ["anthropic|a", "groq|g", "lab|q"]` + "\n[providers.lab]\nurl = \"http://lab.example/v1\"\n"
	both      = "ANTHROPIC_API_KEY GROQ_API_KEY"
)

func TestWhichModelsASessionUses(t *testing.T) {
	for _, test := range []struct {
		user
		want string
	}{
		{user{keys: "GROQ_API_KEY GEMINI_API_KEY"}, "google|gemini-3.7-flash"},
		{user{keys: "NOUS_API_KEY"}, "nous|Hermes-4-405B"},
		{user{keys: "DEEPSEEK_API_KEY", options: flags{Provider: "DeepSeek"}}, "deepseek|deepseek-v4-pro"},
		{user{keys: both, options: flags{Model: "groq"}}, "groq|openai/gpt-oss-120b"},
		{user{keys: both, options: flags{Model: "groq/x/y"}}, "groq|x/y"},
		{user{keys: both, options: flags{Model: "brand-new"}}, "anthropic|brand-new"},
		{user{keys: "OPENAI_API_KEY ANTHROPIC_API_KEY", options: flags{Model: "claude-opus-5"}}, "anthropic|claude-opus-5"},
		{user{keys: "OPENAI_API_KEY AIHUBMIX_API_KEY", options: flags{Model: "gpt-5"}}, "openai|gpt-5"},
		{user{keys: "GROQ_API_KEY", options: flags{Model: "openai/gpt-oss-120b"}}, "groq|openai/gpt-oss-120b"},
		{user{keys: "OPENROUTER_API_KEY", options: flags{Model: "anthropic/brand-new"}}, "openrouter|anthropic/brand-new"},
		{user{keys: "NVIDIA_API_KEY", options: flags{Model: "nvidia/brand-new"}}, "nvidia|nvidia/brand-new"},
		{user{keys: both, options: flags{Provider: "groq", Model: "anthropic/x"}}, "groq|anthropic/x"},
		{user{keys: "OPENAI_API_KEY", options: flags{APIURL: elsewhere, Model: "openai/x"}}, "custom|openai/x"},
		{user{keys: "OPENAI_API_KEY", options: flags{APIURL: elsewhere, Fallbacks: []string{"gpt-5", "openai"}}}, "custom custom|gpt-5 openai|gpt-5.6-sol"},

		{user{keys: both + " OPENAI_API_KEY", settings: listed}, "anthropic|a groq|g lab|q"},
		{user{keys: "GROQ_API_KEY", settings: listed}, "groq|g lab|q"},
		{user{keys: both, settings: listed, options: flags{Provider: "lab"}}, "lab|q anthropic|a groq|g"},
		{user{keys: both, settings: listed, options: flags{Model: "lab|private"}}, "lab|private"},
		{user{keys: both, settings: listed, options: flags{Fallbacks: []string{"lab|q", "anthropic|a"}}}, "anthropic|a lab|q"},

		{user{keys: both, stored: "groq|kept"}, "groq|kept"},
		{user{keys: both, stored: "groq|kept", options: flags{Model: "anthropic|new"}}, "anthropic|new"},
		{user{stored: "custom|kept", options: flags{APIURL: elsewhere}}, "custom|kept"},
		{user{keys: both, settings: listed, stored: "openai|gone"}, "anthropic|a groq|g lab|q"},
		{user{keys: both, options: flags{APIURL: elsewhere, Model: "m", KeepModel: "groq|g"}}, "groq|g"},
		{user{options: flags{Interactive: true}}, ""},
	} {
		m, err := test.start(t)
		if err != nil {
			t.Errorf("%+v: %v", test.user, err)
		} else if m.names() != test.want {
			t.Errorf("%+v: the rotation is %q, want %q", test.user, m.names(), test.want)
		}
	}
}

func TestWhatCannotStartSaysWhy(t *testing.T) {
	for _, test := range []struct {
		user
		want string
	}{
		{user{}, "set OPENAI_API_KEY (or GEMINI_API_KEY"},
		{user{keys: "HF_TOKEN"}, "HF_TOKEN is set, and --provider huggingface uses it"},
		{user{options: flags{Model: "gpt-5"}}, "OPENAI_API_KEY"},
		{user{keys: "OPENAI_API_KEY", options: flags{Provider: "groq"}}, "groq has no key: set GROQ_API_KEY"},
		{user{options: flags{Provider: "grok", Interactive: true}}, `--provider: there is no provider "grok"`},
		{user{options: flags{Provider: "custom", Interactive: true}}, "--api-url"},
		{user{options: flags{APIURL: "localhost:8080"}}, "--api-url must be"},
		{user{keys: "OPENAI_API_KEY", options: flags{APIKey: "whose"}}, "--api-key needs --provider"},
		{user{keys: both, options: flags{Fallbacks: []string{"nope|x"}}}, `--fallback: there is no provider "nope"`},
		{user{keys: both, settings: `models = ["nope|x"]`}, `config.toml: models: there is no provider "nope"`},
		{user{keys: "OPENAI_API_KEY", settings: `models = ["groq"]`}, "GROQ_API_KEY"},
		{user{keys: "OPENAI_API_KEY", stored: "custom|private"}, "this session uses custom|private"},
	} {
		_, err := test.start(t)
		if failure, ok := errors.AsType[*protocol.Error](err); !ok || failure.Kind != protocol.ErrorUsage || !strings.Contains(failure.Message, test.want) {
			t.Errorf("%+v: got %v, want %q", test.user, err, test.want)
		}
	}
}

func TestFlagsReachTheirOwnProviderAlone(t *testing.T) {
	m, err := user{keys: "OPENAI_API_KEY GROQ_API_KEY", options: flags{Provider: "openai", APIURL: elsewhere, APIKey: "flag"}}.start(t)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range m.directory.Providers {
		if want := map[string]string{"openai": "flag", "groq": "key-of-GROQ_API_KEY"}[p.ID]; p.Key != want || (p.URL == elsewhere) != (p.ID == "openai") {
			t.Errorf("%s has the key %q at %s", p.ID, p.Key, p.URL)
		}
	}
	if api := m.directory.Find("openai").API; api != "chat" {
		t.Errorf("openai at another address speaks %s", api)
	}
}

func TestARepositorysRoleNamesOnlyListedModels(t *testing.T) {
	m, _ := user{keys: both, settings: listed}.start(t)
	if err := m.SwitchForRole("groq|unlisted", true); err == nil || m.Chosen() != "anthropic|a" {
		t.Errorf("got %v and %s", err, m.Chosen())
	}
	if err := errors.Join(m.SwitchForRole("groq|unlisted", false), m.SwitchForRole("lab|q", true)); err != nil || m.Chosen() != "lab|q" {
		t.Errorf("got %v and %s", err, m.Chosen())
	}
}

func TestSwitchAndSave(t *testing.T) {
	m, _ := user{keys: both, settings: listed}.start(t)
	if err := m.Switch(context.Background(), "openai|x"); err == nil || m.names() != "anthropic|a groq|g lab|q" {
		t.Errorf("a model without a key gave %v and %s", err, m.names())
	}
	if err := m.Switch(context.Background(), "groq|typo"); err != nil || m.names() != "groq|typo" || len(m.Notices()) != 1 {
		t.Errorf("an unknown model gave %v and %s", err, m.names())
	}
	if err := errors.Join(m.Switch(context.Background(), "groq/g"), m.Save()); err != nil {
		t.Fatal(err)
	}
	if saved := strings.Join(m.config.Settings().Models, " "); saved != "groq|g anthropic|a lab|q" || m.names() != saved {
		t.Errorf("saved %s, and the rotation is %s", saved, m.names())
	}
}

// Parsing the catalogue shows as thousands of allocations, so this runs in a process of its own.
func TestUsualStartsDoNotParseTheCatalogue(t *testing.T) {
	if os.Getenv("FRESH_PROCESS") == "" {
		fresh := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		fresh.Env = []string{"FRESH_PROCESS=1", "TMPDIR=" + t.TempDir()}
		if output, err := fresh.CombinedOutput(); err != nil {
			t.Errorf("%s", output)
		}
		return
	}
	for _, u := range []user{
		{keys: both}, {keys: both, settings: listed}, {keys: both, settings: `models = ["anthropic/a", "groq"]`},
		{keys: "OPENAI_API_KEY", options: flags{Model: "gpt-5"}}, {keys: "XAI_API_KEY", options: flags{Provider: "xai"}},
		{keys: both, options: flags{APIURL: elsewhere, Model: "a/b"}}, {options: flags{Interactive: true}},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := u.start(t)
		if err == nil && m.WindowIsAtHand() {
			m.NamedWindow()
		}
		if runtime.ReadMemStats(&after); err != nil || after.Mallocs-before.Mallocs > 2500 {
			t.Errorf("%+v took %d allocations: %v", u, after.Mallocs-before.Mallocs, err)
		}
	}
	var before, after runtime.MemStats
	m, _ := user{keys: both}.start(t)
	runtime.ReadMemStats(&before)
	m.NamedWindow()
	if runtime.ReadMemStats(&after); after.Mallocs-before.Mallocs <= 2500 {
		t.Errorf("the catalogue took only %d allocations", after.Mallocs-before.Mallocs)
	}
}

func TestOllamaHostIsReadAsOllamaReadsIt(t *testing.T) {
	for host, want := range map[string]string{
		"box": "http://box:11434", ":9": "http://127.0.0.1:9", "0.0.0.0": "http://127.0.0.1:11434",
		"[::1]:9": "http://[::1]:9", "https://box/ollama": "https://box/ollama",
	} {
		if got := ollamaAddress(host); got != want {
			t.Errorf("%s is %s, want %s", host, got, want)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	m, _ := user{options: flags{APIURL: elsewhere, Model: "m"}}.start(b)
	for b.Loop() {
		m, _ = New(m.config, m.options, "")
		m.Keys()
	}
}
