package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table in docs/settings.md")

func TestTheManualListsEverySetting(t *testing.T) {
	const page, mark = "../../docs/settings.md", "<!-- Made by: go test ./app/config -update -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(text), mark)
	want += mark + "\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n"
	for _, row := range table {
		help := row.help
		if row.project {
			help += " (a repository may set it)"
		}
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", row.key, row.expects(), format(row.preset), help)
	}
	if *update {
		err = os.WriteFile(page, []byte(want), 0o644)
	} else if string(text) != want {
		t.Error("docs/settings.md is out of date: run go test ./app/config -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
