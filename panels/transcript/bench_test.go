package transcript

import (
	"fmt"
	"strings"
	"testing"

	"freegent/app/protocol"
)

const function = "func load%[1]d(path string) ([]byte, error) {\n\tdata, err := os.ReadFile(path)\n" +
	"\tif err != nil {\n\t\treturn nil, fmt.Errorf(\"file %[1]d: %%w\", err)\n\t}\n\treturn data, nil\n}\n\n"

const section = "## Part %[1]d\n\nThis **loader** opens a file with `os.ReadFile`, and wraps *any* error that it meets on the way.\n\n" +
	"- one point\n- another point\n\n```go\n" + function + "```\n\n"

// session returns items that take about ten rows each.
func session(items int) []protocol.Item {
	all := make([]protocol.Item, items)
	for i := range all {
		all[i] = reply(fmt.Sprintf(section, i))
		if i%2 == 1 {
			all[i] = call(protocol.ToolCard{Name: "shell", Subject: "make"}, fmt.Sprintf("built %d\n", i))
		}
		all[i].ID = fmt.Sprint(i)
	}
	return all
}

func BenchmarkByLength(b *testing.B) {
	for _, lines := range []int{100, 100_000} {
		items := session(lines / 10)
		for name, act := range map[string]func(l *Log, step int){
			"key":    func(l *Log, _ int) { l.Rows(120, 40) },
			"scroll": func(l *Log, step int) { l.Scroll(step%2*6 - 3); l.Rows(120, 40) },
			"resize": func(l *Log, step int) { l.Rows(120+step%2, 40) },
			"reset": func(l *Log, _ int) {
				l.Apply(protocol.Event{Kind: protocol.EventReset, Items: items})
				l.Rows(120, 40)
			},
			"failed search": func(l *Log, _ int) { l.Search("nowhere") },
		} {
			b.Run(fmt.Sprintf("%s/%d", name, lines), func(b *testing.B) {
				l := logOf(items...)
				l.Rows(120, 40)
				for step := 0; b.Loop(); step++ {
					act(l, step)
				}
			})
		}
	}
}

// stream feeds text in deltas, and draws a frame after every so many.
func stream(item protocol.Item, text string, size, deltasAFrame int) (frames int) {
	item.Live = true
	l := logOf(item)
	for i := 0; i*size < len(text); i++ {
		delta(l, item.ID, text[i*size:min((i+1)*size, len(text))])
		if (i+1)%deltasAFrame == 0 {
			l.Rows(120, 40)
			frames++
		}
	}
	item.Text, item.Live = text, false
	l.Add(item)
	l.Rows(120, 40)
	return frames + 1
}

func BenchmarkStream(b *testing.B) {
	shell := call(protocol.ToolCard{Name: "shell"}, "")
	for _, c := range []struct {
		name               string
		item               protocol.Item
		text               string
		size, deltasAFrame int
	}{
		{"burst of 100 KB", reply(""), numbered(section, 320), 16, 1500},
		{"paced", reply(""), numbered(section, 30), 4, 1},
		{"paced code", reply(""), "```go\n" + numbered(function, 60), 4, 1},
		{"paced code in an item", reply(""), "- a\n  ```go\n  " + strings.ReplaceAll(numbered(function, 10), "\n", "\n  "), 4, 1},
		{"paced table", reply(""), "a|b|c\n--|--|--\n" + numbered("row %d|some **words**|more of them\n", 30), 4, 1},
		{"reply of one 3 MB line", reply(""), strings.Repeat("x", 3<<20), 64 << 10, 1},
		{"output of one 3 MB line", shell, strings.Repeat("x", 3<<20), 64 << 10, 1},
		{"yes", shell, strings.Repeat("y\n", 3<<20), 64 << 10, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			frames := 0
			for b.Loop() {
				frames += stream(c.item, c.text, c.size, c.deltasAFrame)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(frames), "µs/frame")
		})
	}
}
