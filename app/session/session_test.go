package session_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"pgregory.net/rapid"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/providers/wire"
)

type failer interface {
	Helper()
	Fatal(args ...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func user(text string) session.Entry {
	return session.Entry{Kind: session.KindUser, Message: &session.Message{Text: text}}
}

func says(text string) session.Entry {
	return session.Entry{Kind: session.KindReply, Reply: session.TextReply(text)}
}

func calls(ids ...string) session.Entry {
	reply := wire.Reply{Parts: []llms.ContentPart{wire.Reasoning{TextContent: llms.TextContent{Text: "hm"}, Maker: "a|b", Opaque: []byte(`{"s":"<x>"}`)}}}
	for _, id := range ids {
		reply.Parts = append(reply.Parts, llms.ToolCall{ID: id, FunctionCall: &llms.FunctionCall{Name: "read", Arguments: "{}"}})
	}
	return session.Entry{Kind: session.KindReply, Reply: session.NewReply(reply)}
}

func result(id string) session.Entry {
	return session.Entry{Kind: session.KindResult, Result: &session.Result{CallID: id, Text: "of " + id, Card: protocol.ToolCard{Name: "read"}}}
}

func turnEnd() session.Entry {
	return session.Entry{Kind: session.KindTurnEnd, TurnEnd: &session.TurnEnd{}}
}

func add(t failer, s *session.Session, entries ...session.Entry) (last *session.Entry) {
	t.Helper()
	for _, entry := range entries {
		last = must(s.Append(entry))(t)
	}
	return last
}

// outline puts a context on one line, to compare.
func outline(s *session.Session) string {
	var words []string
	for _, message := range s.Context().Messages {
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llms.TextContent:
				words = append(words, part.Text)
			case wire.Reasoning:
				words = append(words, "("+part.Text+")")
			case llms.ToolCall:
				words = append(words, "call:"+part.ID)
			case llms.ToolCallResponse:
				words = append(words, part.ToolCallID+"="+strings.Fields(part.Content)[0])
			case llms.BinaryContent:
				words = append(words, "image:"+string(part.Data))
			}
		}
	}
	return strings.Join(words, " ")
}

func expectOutline(t *testing.T, s *session.Session, want string) {
	t.Helper()
	if got := outline(s); got != want {
		t.Errorf("context is %q, want %q", got, want)
	}
}

func journalOf(t *testing.T, store session.Store, id string) string {
	return must(filepath.Glob(filepath.Join(store.Folder, "*", id+".jsonl")))(t)[0]
}

func stored(t *testing.T, entries ...session.Entry) (session.Store, string) {
	store := session.Store{Folder: t.TempDir()}
	s := store.New("/project")
	add(t, s, entries...)
	s.Close()
	return store, s.ID()
}

func TestUnusedSessionLeavesNothing(t *testing.T) {
	store, _ := stored(t, session.Entry{Kind: session.KindNotice, Text: "hello"})
	if files := must(os.ReadDir(store.Folder))(t); len(files) > 0 {
		t.Errorf("left %v", files)
	}
}

func TestResultsFollowTheirReplyInCallOrder(t *testing.T) {
	s := session.Store{}.New("/project")
	add(t, s, user("go"), calls("a", "b"), result("b"), session.Entry{Kind: session.KindInstruction, Text: "late"})
	expectOutline(t, s, "go")
	add(t, s, result("a"))
	expectOutline(t, s, "go (hm) call:a call:b a=of b=of late")
}

func TestCompactionKeepsTheLatestStepsWithoutReasoning(t *testing.T) {
	s := session.Store{}.New("/project")
	add(t, s, user("go"), calls("a"), result("a"))
	kept := add(t, s, calls("b"))
	before := add(t, s, result("b"))
	add(t, s, session.Entry{Kind: session.KindCompaction, Compaction: &session.Compaction{Summary: "summary", KeepFrom: kept.ID}}, calls("c"), result("c"))
	expectOutline(t, s, "summary call:b b=of (hm) call:c c=of")
	add(t, s, session.Entry{Kind: session.KindMove, To: before.ID})
	expectOutline(t, s, "go (hm) call:a a=of (hm) call:b b=of")
}

func TestRecoverClosesAnInterruptedTurn(t *testing.T) {
	partial := func(text string) session.Entry { return session.Entry{Kind: session.KindPartial, Text: text} }
	for want, entries := range map[string][]session.Entry{
		"go (hm) call:a call:b a=of b=Error:": {user("go"), calls("a", "b"), result("a")},
		"go so far":                           {user("go"), partial("retried"), partial(""), partial("so "), partial("far")},
		"go done":                             {user("go"), partial("do"), says("done")},
	} {
		store, id := stored(t, entries...)
		s := must(store.Open(id))(t)
		if err := s.Recover(func(string, string) string { return "" }); err != nil || s.Interrupted() {
			t.Fatalf("still interrupted: %v", err)
		}
		expectOutline(t, s, want)
		s.Close()
	}
}

func TestJournalCutAnywhereOpensAndGoesOn(t *testing.T) {
	store, id := stored(t, user("one"), says("two"), turnEnd())
	path := journalOf(t, store, id)
	whole := must(os.ReadFile(path))(t)
	for size := range len(whole) + 1 {
		if err := os.WriteFile(path, whole[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		s := must(store.Open(id))(t)
		add(t, s, user("next"))
		s.Close()
		want := ""
		for _, line := range strings.SplitAfter(string(whole), "\n") {
			for _, word := range []string{"one", "two"} {
				if strings.Contains(line, `"`+word+`"`) && strings.Contains(string(whole[:size]), strings.TrimSpace(line)) {
					want += word + " "
				}
			}
		}
		expectOutline(t, must(store.Read(id))(t), want+"next")
	}
}

func TestDamagedLineCostsThatLineAlone(t *testing.T) {
	store, id := stored(t, user("one"), calls("a"), result("a"), says("two"), turnEnd(), user("three"))
	path := journalOf(t, store, id)
	lines := strings.SplitAfter(string(must(os.ReadFile(path))(t)), "\n")
	for at, want := range map[int]string{
		0: "one (hm) call:a a=of two three",
		2: "one two three",
		3: "one (hm) call:a a=Error: two three",
	} {
		damaged := slices.Clone(lines)
		damaged[at] = "\x00\x00garbage\n"
		if err := os.WriteFile(path, []byte(strings.Join(damaged, "")), 0o600); err != nil {
			t.Fatal(err)
		}
		s := must(store.Read(id))(t)
		expectOutline(t, s, want)
		if s.Damaged() != 1 {
			t.Errorf("counted %d damaged lines", s.Damaged())
		}
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	store, id := stored(t, user("one"))
	path, future := journalOf(t, store, id), "{\"version\":99}\n{\"new\":true}\n"
	if err := os.WriteFile(path, []byte(future), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Open(id); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
	if now := string(must(os.ReadFile(path))(t)); now != future {
		t.Errorf("the journal became %q", now)
	}
}

func TestOpenSessionIsForkedNotShared(t *testing.T) {
	store := session.Store{Folder: t.TempDir()}
	s := store.New("/project")
	defer s.Close()
	message := user("look")
	message.Message.Images = []protocol.Image{must(s.SaveImage("a.png", "image/png", []byte("pixels")))(t)}
	add(t, s, message, session.Entry{Kind: session.KindQueue, Message: &session.Message{Text: "later"}})
	if _, err := store.Open(s.ID()); !errors.Is(err, session.ErrOpenElsewhere) {
		t.Errorf("open gave %v", err)
	}
	if err := store.Delete(s.ID()); !errors.Is(err, session.ErrOpenElsewhere) {
		t.Errorf("delete gave %v", err)
	}
	fork := must(store.Fork(s.ID()))(t)
	defer fork.Close()
	add(t, fork, says("forked"))
	expectOutline(t, fork, "look image:pixels forked")
	expectOutline(t, must(store.Read(s.ID()))(t), "look image:pixels")
	if len(fork.Queue()) != 0 || len(s.Queue()) != 1 {
		t.Errorf("queues: fork %v, original %v", fork.Queue(), s.Queue())
	}
}

func TestListingRebuildsAGarbageSummary(t *testing.T) {
	store, id := stored(t, user("  fix\nthe parser "), calls("a"), result("a"), says("done"))
	if err := os.WriteFile(strings.TrimSuffix(journalOf(t, store, id), "jsonl")+"summary", []byte("{]"), 0o600); err != nil {
		t.Fatal(err)
	}
	infos := must(store.List("/project"))(t)
	if len(infos) != 1 || infos[0].ID != id || infos[0].Title != "fix the parser" || infos[0].Messages != 2 {
		t.Errorf("listed %+v", infos)
	}
	if others := must(store.List("/other"))(t); len(others) != 0 {
		t.Errorf("another folder lists %+v", others)
	}
}

func TestExportKeepsOutputInsideItsFence(t *testing.T) {
	s := session.Store{}.New("/project")
	output := result("a")
	output.Result.Shown = "```\n# not a heading"
	add(t, s, user("go"), calls("a"), output)
	if export := s.Markdown(); !strings.Contains(export, "````text\n```\n# not a heading\n````\n") {
		t.Errorf("export:\n%s", export)
	}
}

func TestVersion1SampleOpens(t *testing.T) {
	s := must(session.Store{Folder: "../../testdata/sessions"}.Read("20270102-5a3b1e0001"))(t)
	expectOutline(t, s, "Summary: fix the parser call:c2 c2=Edited Fixed. The user ran: ls")
	if queue := s.Queue(); len(queue) != 1 || queue[0].Text != "add a test" || !queue[0].Joins {
		t.Errorf("queue is %+v", queue)
	}
	if choices, totals := s.Choices(), s.Totals(); choices.Role != "coder" || totals.Usage.Input != 330 || totals.Millis != 1500 || s.Damaged() != 0 {
		t.Errorf("choices %+v, totals %+v, %d damaged", choices, totals, s.Damaged())
	}
}

// The state that a session builds step by step equals the one read from its file.
func TestReopeningChangesNothing(t *testing.T) {
	store := session.Store{Folder: t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		s := store.New("/project")
		defer s.Close()
		ends := []int{0}
		for turn := range rapid.IntRange(1, 8).Draw(t, "turns") {
			before := s.Context().Messages
			add(t, s, user(rapid.String().Draw(t, "text")))
			ids := rapid.Permutation([]string{fmt.Sprint(turn, "a"), fmt.Sprint(turn, "b")}).Draw(t, "order")
			step := add(t, s, calls(ids...))
			for _, id := range slices.Sorted(slices.Values(ids))[:rapid.IntRange(0, 2).Draw(t, "answered")] {
				add(t, s, result(id))
			}
			ends = append(ends, add(t, s, turnEnd()).ID)
			if len(before) > 0 && !reflect.DeepEqual(s.Context().Messages[:len(before)], before) {
				t.Fatal("the context does not begin with the one before")
			}
			switch rapid.IntRange(0, 3).Draw(t, "then") {
			case 0:
				add(t, s, session.Entry{Kind: session.KindMove, To: rapid.SampledFrom(ends).Draw(t, "to")})
			case 1:
				add(t, s, session.Entry{Kind: session.KindCompaction, Compaction: &session.Compaction{Summary: "s", KeepFrom: step.ID}})
			}
		}
		read := must(store.Read(s.ID()))(t)
		if !reflect.DeepEqual(read.Context().Messages, s.Context().Messages) || !reflect.DeepEqual(session.Transcript(read.Branch()), session.Transcript(s.Branch())) {
			t.Fatalf("read %q, built %q", outline(read), outline(s))
		}
	})
}

func FuzzJournal(f *testing.F) {
	sample, err := os.ReadFile("../../testdata/sessions/sample/20270102-5a3b1e0001.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add([]byte(`{"id":1,"parent":1,"kind":"notice"}` + "\n" + `{"id":2,"kind":"reply"}`))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := errors.Join(os.MkdirAll(folder+"/w", 0o700), os.WriteFile(folder+"/w/s.jsonl", data, 0o600)); err != nil {
			t.Fatal(err)
		}
		if s, err := (session.Store{Folder: folder}).Read("s"); err == nil {
			if context := s.Context(); len(context.Messages) != len(context.Sources) || s.Markdown() == "" {
				t.Errorf("%d messages from %d entries", len(context.Messages), len(context.Sources))
			}
		}
	})
}

func BenchmarkList1000(b *testing.B) {
	store := session.Store{Folder: b.TempDir()}
	for range 1000 {
		s := store.New("/project")
		add(b, s, user("hello"), says("hi"))
		s.Close()
	}
	for b.Loop() {
		must(store.List("/project"))(b)
	}
}

func BenchmarkOpen10000(b *testing.B) {
	store := session.Store{Folder: b.TempDir()}
	s := store.New("/project")
	for range 5000 {
		add(b, s, user(strings.Repeat("ask ", 40)), says(strings.Repeat("a longer answer\n", 60)), turnEnd())
	}
	s.Close()
	for b.Loop() {
		opened := must(store.Open(s.ID()))(b)
		session.Transcript(opened.Branch())
		opened.Close()
	}
}
