package config

import (
	"maps"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"
)

func TestSetChangesNothingButItsValue(t *testing.T) {
	for _, test := range []struct{ before, key, typed, after string }{
		{"", "theme", "dark", "theme = \"dark\"\n"},
		{"  Theme='light'  # eyes\n", "theme", "dark", "  Theme=\"dark\"  # eyes\n"},
		{"mouse = true\r\n[keys]\r\n", "max_steps", "5", "mouse = true\r\nmax_steps = 5\r\n[keys]\r\n"},
		{"# head\n\n# lab\n[providers.lab]\n", "mouse", "off", "# head\n\nmouse = false\n\n# lab\n[providers.lab]\n"},
		{"models = [\n  \"a\",\n] # best first\nmouse = true", "models", "x|1, y|2", "models = [\"x|1\", \"y|2\"] # best first\nmouse = true"},
		{"", "models", `["x|1"]`, "models = [\"x|1\"]\n"},
		{"", "check", `go test "a b" # all`, "check = \"go test \\\"a b\\\" # all\"\n"},
		{"", "check", "true", "check = \"true\"\n"},
		{"", "check", `"./my test" # x`, "check = \"\\\"./my test\\\" # x\"\n"},
		{"check = \"\"\"\ntheme = \"x\"\"\"\"\n", "theme", "dark", "check = \"\"\"\ntheme = \"x\"\"\"\"\ntheme = \"dark\"\n"},
		{"mouse = true", "sandbox.mode", "off", "mouse = true\n\n[sandbox]\nmode = \"off\"\n"},
		{"sandbox.mode = \"off\"\n[keys]\n", "sandbox.ports", "80", "sandbox.mode = \"off\"\nsandbox.ports = [80]\n[keys]\n"},
		{"keys = { a = \"F1\" } # k\n", "keys.b", "F2", "keys = { a = \"F1\", b = \"F2\" } # k\n"},
		{"# why\ntheme = \"dark\" # eyes\nmouse = true\n", "theme", "", "# why\n# eyes\nmouse = true\n"},
		{"theme = \"dark\"\nmouse = true\n", "fg_theme", "", "mouse = true\n"},
		{"theme = \"blue\"\nmodles = 1\n", "theme", "dark", "theme = \"dark\"\nmodles = 1\n"},
	} {
		h := newHome(t)
		h.write(userFile, test.before)
		c, _ := Load(h.Source)
		if _, err := c.Set(test.key, test.typed); err != nil || h.read(userFile) != test.after {
			t.Errorf("setting %s in %q gave %q, %v; want %q", test.key, test.before, h.read(userFile), err, test.after)
		}
	}
}

func TestSetRefusesWhatWouldNotLoad(t *testing.T) {
	h := newHome(t)
	const before = "[mcp.a]\ncommand = \"x\"\n"
	h.write(userFile, before)
	for _, test := range [][3]string{
		{"fg_thinking_levle", "low", "the nearest is thinking_level"},
		{"queue_mode", "never", "must be followup, steer, collect or interrupt"},
		{"max_steps", "lots", "whole number"},
		{"sandbox", "off", "sandbox.mode"},
		{"two words", "x", "not the name of a setting"},
		{"theme = 'dark' #", "x", "not the name of a setting"},
		{"mcp.a.url", "http://x", "both a command and a url"},
	} {
		_, err := h.load().Set(test[0], test[1])
		wantError(t, err, test[2])
	}
	if h.read(userFile) != before {
		t.Errorf("the file is now %q", h.read(userFile))
	}
}

func valuesOf(d *document) map[string]string {
	values := map[string]string{}
	for _, v := range d.values {
		values[v.key.String()] = format(v.value)
	}
	return values
}

func TestAnyEditsLeaveExactlyTheirValues(t *testing.T) {
	starts := []string{
		"", sample(t), strings.ReplaceAll(sample(t), "\n", "\r\n"),
		"agents.ops.role = 'a' # one\nkeys = {}\n[mcp]\nnotes.command = 'x' # two",
		"agents = { ops = { role = 'a' } } # one\n[mcp.notes.env]\nA = 'b'\n",
		"[agents]\nops.model = 'm'\n[mcp.notes]\nenv.A = 'b' # one\n",
	}
	keys := []toml.Key{
		{"check"}, {"role"}, {"keys", "stop"}, {"agents", "ops", "role"}, {"agents", "ops", "model"}, {"agents", "a.b \"c\"", "role"},
		{"mcp", "notes", "command"}, {"mcp", "notes", "env", "Token"}, {"mcp", "new", "env", "A"},
	}
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom(starts).Draw(t, "start")
		text, want := start, valuesOf(parseDocument("", start, false))
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			key := rapid.SampledFrom(keys).Draw(t, "key")
			if word := rapid.StringOf(rapid.RuneFrom([]rune("a\"'\\#[{=\n\x1bé"))).Draw(t, "value"); word == "" {
				text = edit(text, key, nil)
				delete(want, key.String())
			} else {
				text, want[key.String()] = edit(text, key, word), word
			}
			if after := parseDocument("", text, false); len(after.problems) > 0 || !maps.Equal(valuesOf(after), want) {
				t.Fatalf("%q has %v and the problems %v; want %v", text, valuesOf(after), after.problems, want)
			}
		}
		for _, comment := range []string{"# one", "# two", "# costs more", "# The rotation"} {
			if strings.Contains(start, comment) && !strings.Contains(text, comment) {
				t.Fatalf("%q is gone from %q", comment, text)
			}
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add(sample(f))
	f.Add("check = '''a'''''\n[[x]]\n\"a=b\".c = {\n d = [1, # ]\n]}")
	f.Fuzz(func(t *testing.T, text string) {
		// Files are read with their byte order mark taken off.
		before := parseDocument("", text, false)
		if len(before.problems) > 0 || text != "" && text[0] >= 0x80 {
			return
		}
		want := valuesOf(before)
		want["role"], want["agents.a.role"] = "x", "y"
		text = edit(edit(text, toml.Key{"role"}, "x"), toml.Key{"agents", "a", "role"}, "y")
		if after := parseDocument("", text, false); len(after.problems) > 0 || !maps.Equal(valuesOf(after), want) {
			t.Fatalf("%q has %v and the problems %v; want %v", text, valuesOf(after), after.problems, want)
		}
	})
}
