package contract

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

// recording is a real server's response, from a file named SERVER-FORMAT-WHAT.txt.
type recording struct {
	name, what, body string
	format           int
}

func recordings(t testing.TB) []recording {
	paths, _ := filepath.Glob("../../testdata/streams/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	var all []recording
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		words := strings.Split(name, "-")
		all = append(all, recording{name, words[2], string(body), slices.IndexFunc(formats, func(f format) bool { return f.name == words[1] })})
	}
	return all
}

func TestWhatRealServersSent(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(r.name, func(t *testing.T) {
			each(t, formats[r.format:r.format+1], func(t *talk) {
				if r.what == "overflow" {
					t.server.Add(mockmodel.Status(400, r.body))
					t.fails(wire.Overflow, "context")
					return
				}
				t.server.Add(mockmodel.Raw(r.body[:len(r.body)/3]))
				t.fails(wire.Outage, "cut")

				reply := t.step(mockmodel.Raw(r.body))
				if r.what == "call" {
					want(t, "call", strings.ReplaceAll(outline(reply), " ", ""), `read{"path":"note.txt"}`)
					want(t, "text", reply.Text(), "")
				} else {
					want(t, "has the answer", strings.Contains(reply.Text(), "marmalade"), true)
				}
				want(t, "has counts", reply.Usage.Input > 100 && reply.Usage.Output > 0, true)
				t.step(mockmodel.Text("It goes back."))
			})
		})
	}
}
