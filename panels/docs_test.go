package panels

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"freegent/app/protocol"
	"freegent/panels/terminal"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/keys.md and docs/commands.md")

const generatedMark = "<!-- The rest is generated: go test ./panels -run Docs -update -->\n"

func checkPage(t *testing.T, path, tables string) {
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, old, _ := strings.Cut(string(page), generatedMark)
	switch {
	case old == tables:
	case *update:
		want(t, os.WriteFile(path, []byte(prose+generatedMark+tables), 0o644), nil)
	default:
		t.Errorf("%s is out of date: run go test ./panels -run Docs -update", path)
	}
}

func TestDocsListEveryKey(t *testing.T) {
	keys, _ := newKeymap(nil)
	var tables strings.Builder
	for _, group := range keyTable {
		fmt.Fprintf(&tables, "\n## %s\n\n| Keys | Does | Command | Action |\n|---|---|---|---|\n", group.title)
		for _, b := range group.bindings {
			command := ""
			if b.slash != "" {
				command = "`/" + b.slash + "`"
			}
			fmt.Fprintf(&tables, "| `%s` | %s | %s | `%s` |\n", strings.Join(keys.labels(b.action), "`, `"), b.help, command, b.action)
		}
	}
	checkPage(t, "../docs/keys.md", tables.String())
}

func TestDocsListEveryCommand(t *testing.T) {
	var table strings.Builder
	table.WriteString("\n| Command | Does |\n|---|---|\n")
	for _, command := range commandHelp() {
		if command.idle {
			command.help += " (*idle*)"
		}
		fmt.Fprintf(&table, "| `%s` | %s |\n", strings.ReplaceAll(command.usage, "|", `\|`), command.help)
	}
	checkPage(t, "../docs/commands.md", table.String())
}

func TestTheKeyTableNamesRealKeysAndCommands(t *testing.T) {
	for _, group := range keyTable {
		for _, b := range group.bindings {
			for key := range strings.FieldsSeq(b.keys) {
				name, _ := terminal.ParseKey(key)
				want(t, name, key)
			}
			if _, ok := protocol.FindSlash(b.slash); b.slash != "" && !ok {
				t.Errorf("%s runs /%s, which is no command", b.action, b.slash)
			}
		}
	}
}
