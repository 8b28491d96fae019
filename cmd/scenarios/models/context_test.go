package models

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"freegent/app/compaction"
	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

func wantsSummary(request mockmodel.Request) bool { return request.System == compaction.Instructions }

// reader is a model that reads a file for so many steps, and whose summaries keep nothing.
func reader(p *harness.Project, steps int, file string) mockmodel.Reply {
	p.Write("data.txt", file)
	var done atomic.Int64
	return mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
		if wantsSummary(request) {
			return mockmodel.Text("Still reading.")
		}
		if step := int(done.Add(1)); step <= steps {
			return mockmodel.Reasoning("Go on.").Call("read", mockmodel.Args{"path": "data.txt", "offset": 1 + step%7})
		}
		return mockmodel.Text("All read.")
	})
}

func lines(count int) string {
	return strings.Repeat("a line of the data file, of some length\n", count)
}

func TestASessionOf2000StepsOnA16KWindow(t *testing.T) {
	t.Parallel()
	const steps, window, first = 2000, 16384, "Read data.txt, and never forget PELICAN."
	p := harness.New(t)
	p.Model.SetWindow(window).Always(reader(p, steps, lines(40)))

	p.Agent("-m", first).WantExit(0).WantStdout("All read.")

	var before *mockmodel.Request
	summaries, requests := 0, p.Model.Requests()
	for _, request := range requests {
		switch {
		case request.Tokens() > window:
			t.Fatalf("request %d overflowed, with %d tokens", request.Number, request.Tokens())
		case wantsSummary(request):
			summaries, before = summaries+1, nil
			continue
		case !request.Contains(first):
			t.Fatalf("request %d has lost the first request", request.Number)
		case before != nil && !request.Extends(*before):
			t.Fatalf("request %d does not start with the one before", request.Number)
		}
		before = &request
	}
	t.Logf("%d compactions", summaries)
	if len(requests) != steps+1+summaries || summaries < 50 || summaries > 150 {
		t.Errorf("%d requests, of which %d were for a summary", len(requests), summaries)
	}
}

func TestEveryFormatGoesOnAfterAnOverflow(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"chat", "responses", "anthropic", "ollama"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			p, servers := vendors(t, format)
			// The server never names its window, and one result would fill it.
			model := reader(p, 8, lines(900))
			servers[0].Always(mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
				if request.Tokens() > 8192 {
					return mockmodel.Status(http.StatusBadRequest, "prompt is too long")
				}
				return model
			}))
			p.Agent("-m", "PELICAN").WantExit(0).WantStdout("All read.")
			if requests := servers[0].Requests(); !requests[len(requests)-1].Contains("PELICAN") || len(requests) > 1+3*8 {
				t.Errorf("the request is lost, or %d requests were needed", len(requests))
			}
		})
	}
}

func TestAServerThatAlwaysOverflowsEndsTheTurn(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text("One."))
	p.Agent("-m", lines(200)).WantExit(0)
	p.Model.Always(mockmodel.Status(http.StatusBadRequest, "prompt is too long"))
	p.Agent("--resume", "-m", "two").WantExit(1).WantStderr("prompt is too long")
	if asked := len(p.Model.Requests()); asked > 20 {
		t.Errorf("it took %d requests to give up", asked)
	}
}

func TestAServersCountStartsACompactionThatKeepsThePlan(t *testing.T) {
	t.Parallel()
	p, servers := vendors(t, "chat")
	p.Write(harness.ConfigFile, p.Read(harness.ConfigFile)+"context = 8192\n")
	servers[0].Add(
		mockmodel.Call("plan", `{"steps": [{"text": "feed the heron"}]}`),
		mockmodel.Call("glob", mockmodel.Args{"pattern": "*"}).Usage(7500, 10, 0),
		mockmodel.Text("THE SUMMARY"), mockmodel.Text("Done."),
	)
	p.Agent("-m", "PELICAN").WantExit(0).WantStdout("Done.")
	if last := servers[0].Requests()[3]; !last.Contains("PELICAN") || !last.Contains("feed the heron") || !last.Contains("THE SUMMARY") {
		t.Errorf("the model was sent %s", last.Body)
	}
}

func TestAResultTakesOnlyItsShareOfASmallWindow(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Model.SetWindow(8192).Always(reader(p, 1, lines(900)))
	p.Agent("-m", "read it").WantExit(0).WantStdout("All read.")
	if requests := p.Model.Requests(); len(requests) != 2 || len(requests[1].Last().Text) > 8192 {
		t.Errorf("%d requests, and a result of %d bytes", len(requests), len(requests[1].Last().Text))
	}
}

func TestAMessageLargerThanTheWindow(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text("Seen."))
	p.Model.SetWindow(8192)
	p.Agent("-m", "START\n"+lines(2500)+"END").WantExit(0).WantStdout("Seen.").WantStderr("too large")
	if request := p.Request(1); !request.Contains("START") || !request.Contains("END") {
		t.Errorf("the model was sent %s", request.Body)
	}
}

func TestCompactAndContextOnScreen(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text(lines(300)+"OLD REPLY"), mockmodel.Text("THE SUMMARY"), mockmodel.Text("Went on."))
	p.Model.SetWindow(32000)
	screen := p.Screen()
	screen.Ask("/compact", "nothing to compact")
	screen.Ask("PELICAN", "OLD REPLY", "/32K")
	screen.Ask("/context", "of 32000 tokens", "Replies")
	screen.Ask("/compact", "Compacted from")
	screen.Ask("next", "Went on.")
	screen.Quit()
	if request := p.Request(3); !request.Contains("PELICAN") || !request.Contains("THE SUMMARY") || request.Contains("OLD REPLY") {
		t.Errorf("the model was sent %s", request.Body)
	}
}
