package config

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func correct(t testing.TB, text string) (*Config, string) {
	h := newHome(t)
	h.write("config.toml", text)
	c, _ := Load(Source{Environment: []string{"HOME=" + h.folder}, File: h.path("config.toml")})
	_, err := c.Correct()
	h.must(err)
	return c, h.read("config.toml")
}

func TestCorrectChangesOnlyWhatIsPlainlyMeant(t *testing.T) {
	for before, after := range map[string]string{
		"  thmee = \"Light\" # mine\r\n":           "  theme = \"light\" # mine\r\n",
		"model = \"groq\"\n":                       "models = [\"groq\"]\n",
		"max-steps = \"5\"\n":                      "max_steps = 5\n",
		"[keys]\n[gateway]\nnotify = \"off\"\n":    "notify = \"off\"\n\n[keys]\n[gateway]\n",
		"[provider.lab]\nurl = \"http://lab\"\n":   "\n\n[providers.lab]\nurl = \"http://lab\"\n",
		"[providers]\nlab = { apii = \"chat\" }\n": "[providers]\nlab = { api = \"chat\" }\n",

		"mode = \"off\"\n":                        "",
		"thme = \"blue\"\n":                       "",
		"thme = \"dark\"\ntheme = \"light\"\n":    "",
		"[providers.lab]\nmodels = [\"qwen3\"]\n": "",
		"[sandbox]\nhosts = \"example.com\"\n":    "",
		"[mcp.db]\ncomand = \"server\"\n":         "",
		"mouse = \"\"\n":                          "",
	} {
		if after == "" {
			after = before
		}
		if _, got := correct(t, before); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestCorrectKeepsEveryRightValueAndAddsNoProblem(t *testing.T) {
	lines := strings.Split(`thme = "light"|theme = "dark"|mouse = "no"|Mouse = true|chek = "make"|model = "a"|# note|[keys]|[provider.lab]|[providers.lab]|url = "http://a"|ulr = "http://b"|context = "9"|[agents.ops]|rol = "x"|verbose = true|gateway = { tokn = "t" }|x = 1|y.z = 2|[[notify]]`, "|")
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfDistinct(rapid.SampledFrom(lines), rapid.ID).Draw(rt, "lines"), "\n")
		before := parseDocument("", text, false)
		c, corrected := correct(t, text)
		after := c.current.Load().own
		if len(after.problems) > len(before.problems) || after.unusable != before.unusable {
			rt.Fatalf("it became %q", corrected)
		}
		kept := map[string]bool{}
		for _, v := range after.values {
			kept[v.key.String()+"="+format(v.value)] = true
		}
		for _, v := range before.values {
			if !kept[v.key.String()+"="+format(v.value)] {
				rt.Fatalf("%s is lost in %q", v.key, corrected)
			}
		}
	})
}
