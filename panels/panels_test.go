package panels

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"freegent/app/protocol"
)

const sampleDiff = "--- a/parser.go\n+++ b/parser.go\n@@ -41 +41 @@\n-for i < n-1 {\n+for i < n {\n"

// stockedEngine has something for every panel to show.
func stockedEngine() *fakeEngine {
	e := newFakeEngine()
	e.status.Agent, e.status.Agents = "main", []string{"main", "ops"}
	models := protocol.Reply{Models: []protocol.ModelInfo{
		{Name: "groq|small"}, {Name: "groq|large", Featured: true, Window: 128_000, InputPrice: 0.15, OutputPrice: 0.6},
		{Name: "lab|qwen3", Rotation: 1}, {Name: "lab|spare", Rotation: 2, CoolingUntil: time.Now().Add(time.Hour)},
		{Name: "openai", Problem: "OPENAI_API_KEY is not set"},
	}}
	e.reply(protocol.ListModels, models)
	e.reply(protocol.RefreshModels, models)
	e.reply(protocol.ListProviders, protocol.Reply{Providers: []protocol.ProviderInfo{{ID: "groq", KeyVariable: "GROQ_API_KEY"}}})
	e.reply(protocol.ListRoles, protocol.Reply{Roles: []protocol.RoleInfo{
		{Name: "director", Description: "Works itself", Origin: "built-in"}, {Name: "broken", Problem: "roles/broken.md:3: no such tool"},
	}})
	e.reply(protocol.ListSettings, protocol.Reply{Settings: []protocol.SettingInfo{{Key: "theme", Value: "auto", Origin: "default", Description: "Colours"}}})
	e.reply(protocol.ListSessions, protocol.Reply{Sessions: []protocol.SessionInfo{
		{ID: "s1", Title: "fix the parser", Messages: 4}, {ID: "s2", Title: "write 日本語 docs", Messages: 2, State: protocol.Completed},
	}})
	e.reply(protocol.ListHistory, protocol.Reply{History: []protocol.HistoryPoint{
		{ID: "t1", Message: "first try", Abandoned: true}, {ID: "t2", Message: "second try", Files: []protocol.FileChange{{Path: "parser.go", Added: 1}}},
	}})
	e.reply(protocol.ListTasks, protocol.Reply{Sessions: []protocol.SessionInfo{
		{ID: "s1", Title: "fix the parser", PlanDone: 1, PlanSteps: 2}, {ID: "s3", Parent: "s1", Title: "find callers", State: protocol.Working},
	}})
	e.reply(protocol.ListTrace, protocol.Reply{Trace: []protocol.TraceRow{
		{Request: true, Name: "lab|qwen3", Millis: 1400, Usage: protocol.Usage{Input: 3100, Output: 84}}, {Name: "read", Subject: "a.go", Failed: true},
	}})
	e.reply(protocol.ShowPoint, protocol.Reply{Diff: sampleDiff})
	e.reply(protocol.PreviewFile, protocol.Reply{Diff: sampleDiff})
	e.reply(protocol.FindFiles, protocol.Reply{Files: []protocol.FileInfo{{Path: "src/parser.go"}, {Path: "odd\x1b[2J\nname"}}})
	e.answers[protocol.ListFolder] = func(_ context.Context, command protocol.Command) (protocol.Reply, error) {
		if command.Text == "src" {
			return protocol.Reply{Files: []protocol.FileInfo{{Path: "src/parser.go", Changed: true}}}, nil
		}
		return protocol.Reply{Files: []protocol.FileInfo{{Path: "src", Folder: true}, {Path: "go.mod"}}}, nil
	}
	return e
}

func TestTheModelPanelFoldsAndSearches(t *testing.T) {
	r := start(t, stockedEngine())
	r.send("\x1bm")
	r.see("▸ ● lab|qwen3", "rotation 2  cooling", "$0.15 in, $0.6 out", "All models (4)", "!groq|small")
	r.send(down, down, down, enter)
	r.see("groq|small", "OPENAI_API_KEY is not set")
	r.send("SMA gr", enter)
	want(t, r.command("model", 1).Text, "groq|small")
	r.see("!─ Model")
	r.send("\x1bmlarge\x13")
	want(t, r.command("model", 2).Text, "groq|large --save")
}

func TestARefreshKeepsTheModelPanelsMarkerAndSearch(t *testing.T) {
	engine := stockedEngine()
	release := engine.hold(protocol.RefreshModels, protocol.Reply{Models: []protocol.ModelInfo{
		{Name: "groq|new", Featured: true}, {Name: "groq|large", Featured: true}, {Name: "groq|small"},
	}})
	r := start(t, engine)
	r.send("\x1bmgroq")
	r.see("checking…", "groq|small")
	r.send(down)
	r.see("▸   groq|small")
	release()
	r.see("groq|new", "▸   groq|small", "Search: groq", "!checking")
}

func TestTheProjectPanelIsLiveAndPreviews(t *testing.T) {
	engine := stockedEngine()
	var created atomic.Bool
	list := engine.answers[protocol.ListFolder]
	engine.answers[protocol.ListFolder] = func(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
		reply, err := list(ctx, command)
		if created.Load() && command.Text == "src" {
			reply.Files = append([]protocol.FileInfo{{Path: "src/lexer.go"}}, reply.Files...)
		}
		return reply, err
	}
	r := start(t, engine)
	r.send("\x1bp")
	r.see("▸ + src/")
	r.send(right)
	r.see("parser.go  ● changed")
	r.send(down)
	r.see("▸     parser.go")
	created.Store(true)
	engine.Put(protocol.Event{Kind: protocol.EventFiles})
	r.see("lexer.go", "▸     parser.go")
	r.send(enter)
	r.see("for i < n-1 {")
	r.send(esc, left, left)
	r.see("▸ + src/", "!lexer.go")
}

func TestEnterActsOnAPanelOnlyWhileTheInputLineIsEmpty(t *testing.T) {
	r := start(t, stockedEngine())
	r.send("\x1ba", down, "hello", enter, enter)
	want(t, r.command(protocol.Send, 1).Text, "hello")
	want(t, r.command("agent", 1).Text, "ops")
}

func TestTheSessionPickerSpendsOnePressOnItsFilter(t *testing.T) {
	r := start(t, stockedEngine())
	r.send("/sessions\rdocs")
	r.see("2  write 日本語 docs", "!fix the parser")
	r.send(ctrlC)
	r.see("fix the parser")
	r.send(down, enter)
	want(t, r.command(protocol.OpenSession, 1).Text, "s2")
}

func TestTheHistoryPickerRestoresWhatWasChosen(t *testing.T) {
	r := start(t, stockedEngine())
	r.send("/history\r")
	r.see("▸ second try", "1 file +1 −0", "for i < n {")
	r.send(down, enter, down, enter)
	want(t, *r.command(protocol.RestorePoint, 1).Restore, protocol.Restore{Point: "t1", After: true, Files: true})
}

func TestTheFirstRunPageMasksTheKeyAndKeepsThePrompt(t *testing.T) {
	engine := stockedEngine()
	engine.status.Model = ""
	engine.answers[protocol.SaveSetup] = func(_ context.Context, command protocol.Command) (protocol.Reply, error) {
		if *command.Setup != (protocol.Setup{Provider: "groq", Key: "gsk-secret"}) {
			return protocol.Reply{}, errors.New("the key was refused")
		}
		engine.update(func(status *protocol.Status) { status.Model = "groq|large" })
		return protocol.Reply{}, nil
	}
	r := watch(launch(t, Config{Engine: engine, Prompt: "fix it"}, 80, 24, ""), engine)
	r.see("GROQ_API_KEY", "No server was found")
	r.send("\x1b[200~gsk-too-soon\x1b[201~")
	r.see("Choose the provider first")
	r.send(enter, "\x1b[200~gsk-secre\n\x1b[201~", enter)
	r.see("the key was refused")
	r.send("t", enter)
	r.see("groq|large", "!Welcome", "> fix it")
	r.until("no key in the output", func() bool { return !strings.Contains(r.output, "gsk") })
}

func TestTheMouseMarksChoosesAndCopies(t *testing.T) {
	engine := stockedEngine()
	engine.items = []protocol.Item{{ID: "1", Kind: protocol.ItemAssistant, Text: "copy me"}}
	r := start(t, engine)
	r.send("\x1bp")
	r.see("go.mod")
	const click = "\x1b[<0;8;12M\x1b[<0;8;12m"
	r.send(click, click)
	want(t, r.command(protocol.PreviewFile, 1).Text, "go.mod")
	r.send(esc, esc, "\x1b[<0;1;2M\x1b[<32;40;3M\x1b[<0;40;3m")
	r.until("the selection on the clipboard", func() bool { return strings.Contains(r.output, "\x1b]52;c;Y29weSBtZQ") })
}

func TestTheSidePaneAndSubtasks(t *testing.T) {
	const f2, f4 = "\x1bOQ", "\x1bOS"
	engine := stockedEngine()
	engine.status.Title, engine.status.Parent = "fix the parser", "s0"
	engine.status.Subtasks = []protocol.Subtask{{ID: "s2", Title: "read docs", State: protocol.Completed}, {ID: "s3", Title: "find callers"}}
	engine.status.Plan = []protocol.PlanStep{{Text: "reproduce", State: protocol.StepDone}, {Text: "mend", State: protocol.StepActive}}
	r := start(t, engine)
	r.see("F4 goes back", "plan 1/2 · 2 sub-tasks F2")
	r.send(f2)
	r.see("fix the parser", "✓ read docs")
	r.send(tab, down, enter, f4)
	want(t, r.command(protocol.OpenSession, 1).Text+r.command(protocol.OpenSession, 2).Text, "s3s0")
	r.send(f2)
	r.see("✓ reproduce", "● mend")
	r.send(f2)
	r.see("↑3.1K ↓84", "1.4 s", "read a.go", "failed")
	r.send(f2, "\x1bt")
	r.see("!Trace", "└ find callers")
}
