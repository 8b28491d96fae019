package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]*))?\)`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	above, _ := filepath.Glob("../*.md")
	here, _ := filepath.Glob("*.md")
	read := func(path string) string {
		data, _ := os.ReadFile(path)
		return string(data)
	}
	for _, path := range append(above, here...) {
		for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(read(path), ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			hasAnchor := func(s Section) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(s.Heading), ""), " ", "-") == link[2]
			}
			if _, err := os.Stat(target); strings.Contains(link[1], "://") {
				continue
			} else if err != nil || link[2] != "" && !slices.ContainsFunc(Page{Text: read(target)}.Sections(), hasAnchor) {
				t.Errorf("%s: %s leads nowhere", path, link[0][1:])
			}
		}
	}
}

func TestSearchPutsTheRightSectionFirst(t *testing.T) {
	for query, want := range map[string]string{
		"Rewind":                   "# Rewind",
		"how do I rebind keys":     "## keys: Rebinding",
		"sandbox is partial":       "## troubleshooting: The sandbox is partial",
		"key refused":              "## troubleshooting: The key is refused",
		"rate limit":               "## troubleshooting: It waits",
		"wsl":                      "## install: Windows",
		"SHELL completions in zsh": "## install: Shell completion",
	} {
		if got, _, _ := strings.Cut(Answer(query), "\n"); !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q, want %q", query, got, want)
		}
	}
	for _, query := range []string{"xyzzy", "the", "?!", "\xff"} {
		if got := Answer(query); got != "" {
			t.Errorf("%q gave %q", query, got)
		}
	}
}
