package compaction

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tmc/langchaingo/llms"
	"pgregory.net/rapid"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/providers/wire"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// chat is a session in memory, with a model that writes summaries.
type chat struct {
	failer
	*session.Session
	meter   Meter
	window  int
	summary func(wire.Request) (string, error)
	asked   int
	plan    string
}

var fixed = wire.Request{Messages: []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, strings.Repeat("rule ", 1100))}}

func newChat(t failer, window int) *chat {
	return &chat{failer: t, Session: session.Store{}.New("/work"), window: window, summary: func(wire.Request) (string, error) { return "SUMMARY", nil }}
}

func (c *chat) add(entry session.Entry) {
	if _, err := c.Append(entry); err != nil {
		c.Fatalf("%v", err)
	}
}

func (c *chat) say(text string) {
	c.add(session.Entry{Kind: session.KindUser, Message: &session.Message{Text: text}})
}

func (c *chat) reply(text string, counted int) {
	reply := session.TextReply(text)
	reply.Usage.Input = counted
	c.add(session.Entry{Kind: session.KindReply, Reply: reply})
}

func (c *chat) step(tool, arguments string, results ...string) {
	var reply wire.Reply
	id := func(i int) string { return fmt.Sprint(len(c.Branch()), "-", i) }
	for i := range results {
		reply.Parts = append(reply.Parts, llms.ToolCall{ID: id(i), FunctionCall: &llms.FunctionCall{Name: tool, Arguments: arguments}})
	}
	c.add(session.Entry{Kind: session.KindReply, Reply: session.NewReply(reply)})
	for i, call := range reply.Calls() {
		result := &session.Result{CallID: call.ID, Text: results[i]}
		if tool == "edit" {
			result.Card = protocol.ToolCard{Subject: arguments, Diff: "+"}
		}
		c.add(session.Entry{Kind: session.KindResult, Result: result})
	}
}

func (c *chat) read() Reading { return c.meter.Read(fixed, c.Context()) }

func (c *chat) compact(job Job) (Result, error) {
	job.Request, job.History, job.Branch, job.Reading, job.Window = fixed, c.Context(), c.Branch(), c.read(), c.window
	job.Plan = c.plan
	job.Model = wire.Func(func(_ context.Context, request wire.Request) (wire.Reply, error) {
		c.asked++
		if size := messagesTokens(request.Messages...) + request.MaxTokens; c.window > 0 && size > c.window {
			c.Fatalf("the request for a summary takes %d tokens of %d", size, c.window)
		}
		text, err := c.summary(request)
		return wire.Reply{Parts: []llms.ContentPart{llms.TextContent{Text: text}}}, err
	})
	result, err := job.Run(context.Background())
	if err == nil {
		c.add(session.Entry{Kind: session.KindCompaction, Compaction: result.Compaction})
	}
	return result, err
}

// fit does what the engine does before a request.
func (c *chat) fit() (result Result) {
	c.Helper()
	if c.read().Full(c.window) {
		var err error
		if result, err = c.compact(Job{}); err != nil || c.read().Full(c.window) {
			c.Fatalf("%d tokens of %d are left: %v", c.read().Tokens, c.window, err)
		}
	}
	return result
}

func (c *chat) want(texts ...string) {
	c.Helper()
	sent := strings.Join(render(c.Context().Messages), "\n")
	for _, text := range texts {
		if !strings.Contains(sent, text) {
			c.Fatalf("the context lacks %q: %.3000s", text, sent)
		}
	}
}

func words(tokens int) string { return strings.Repeat("abc ", tokens) }

func TestWhatMattersOutlastsManyCompactions(t *testing.T) {
	c := newChat(t, 8192)
	c.say("FIRST request")
	c.step("edit", "parser.go", "done")
	c.say("RULE: never touch vendor/")
	c.say("CURRENT request")
	c.plan = "THE plan"
	for i := range 200 {
		last := fmt.Sprint("result ", i, words(300))
		c.step("read", "a.go", last)
		c.fit()
		c.want("FIRST request", "RULE: never", "CURRENT request", "parser.go", last)
	}
	if c.want("SUMMARY", "THE plan"); c.asked < 10 || c.asked > 25 {
		t.Errorf("%d summaries were asked for, and the last is %s", c.asked, c.Context().Sources[0].Compaction.Summary)
	}
}

func TestAnyHistoryFitsAfterOneCompaction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newChat(t, rapid.SampledFrom([]int{4096, 8192, 16384, 40000}).Draw(t, "window"))
		text := rapid.Custom(func(t *rapid.T) string {
			size := rapid.SampledFrom([]int{1, 30, 300, 1500, c.window / 2, 2 * c.window}).Draw(t, "size")
			return strings.Repeat(rapid.SampledFrom([]string{"abc ", "語"}).Draw(t, "unit"), size)
		})
		summary := rapid.OneOf(text, rapid.Just("")).Draw(t, "summary")
		c.summary = func(wire.Request) (string, error) { return summary, nil }
		c.say("FIRST " + text.Draw(t, "first"))
		c.plan = text.Draw(t, "plan")
		current := "FIRST "
		for i := range rapid.IntRange(1, 15).Draw(t, "steps") {
			c.fit()
			c.want("FIRST ", current)
			if history := c.Context(); !utf8.ValidString(fmt.Sprint(history.Messages[0].Parts[0])) || len(history.Messages) > 1 && history.Messages[1].Role == llms.ChatMessageTypeTool {
				t.Fatalf("a character or a step was cut in two")
			}
			if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
				current = fmt.Sprint("REQUEST ", i)
				c.reply(text.Draw(t, "reply"), 0)
				c.say(current + text.Draw(t, "request"))
			} else {
				c.step(rapid.SampledFrom([]string{"read", "edit"}).Draw(t, "tool"), text.Draw(t, "arguments"), rapid.SliceOfN(text, 1, 3).Draw(t, "results")...)
			}
		}
	})
}

func TestAMessageLargerThanTheWindowKeepsItsEndsAndSaysSo(t *testing.T) {
	c := newChat(t, 8192)
	c.say("START " + words(100_000) + " END")
	if result := c.fit(); len(result.Warnings) != 1 || c.asked > 0 {
		t.Errorf("warnings %q after %d requests", result.Warnings, c.asked)
	}
	c.want("START", "bytes left out", "END")
}

func TestWithoutASummary(t *testing.T) {
	for kind, goesOn := range map[wire.Kind]bool{wire.Overflow: true, wire.Refused: true, wire.Auth: false} {
		c := newChat(t, 8192)
		c.summary = func(wire.Request) (string, error) { return "", &wire.Error{Kind: kind, Message: "no"} }
		c.say("FIRST")
		for i := range 20 {
			c.step("read", fmt.Sprint("file", i), words(300))
		}
		if _, err := c.compact(Job{Asked: true}); err == nil {
			t.Errorf("%s: the user's compaction did without", kind)
		}
		c.asked = 0
		if result, err := c.compact(Job{}); (err == nil) != goesOn || goesOn && len(result.Warnings) != 1 || c.asked > summaryTries {
			t.Errorf("%s: got %q, %v after %d requests", kind, result.Warnings, err, c.asked)
		} else if goesOn {
			c.want("FIRST", "file12")
		}
	}
}

func TestOverflowsOfAnUnknownWindowShrinkUntilItFits(t *testing.T) {
	c := newChat(t, 0)
	c.say("FIRST")
	c.step("read", "a", "small")
	c.step("read", "b", slices.Repeat([]string{words(7000)}, 20)...)
	for tries := 0; c.read().Tokens > 8192; tries++ {
		if _, err := c.compact(Job{Overflowed: true}); err != nil || tries == 3 {
			t.Fatalf("%d tokens are left after %d tries: %v", c.read().Tokens, tries, err)
		}
	}
	c.want("FIRST")
}

func TestWhatCannotBeCompactedSaysSo(t *testing.T) {
	c := newChat(t, 8192)
	for _, job := range []Job{{Asked: true}, {Overflowed: true}} {
		if _, err := c.compact(job); !errors.Is(err, ErrNothingToDrop) {
			t.Errorf("got %v", err)
		}
		c.say("hi")
	}
	c.reply("hello", 0)
	_, first := c.compact(Job{Asked: true})
	if _, second := c.compact(Job{Asked: true}); first != nil || !errors.Is(second, ErrNothingToDrop) {
		t.Errorf("compacting twice gave %v, then %v", first, second)
	}
	c.window = 2048
	if _, err := c.compact(Job{}); err == nil || !strings.Contains(err.Error(), "2048 tokens leaves no room") {
		t.Errorf("got %v", err)
	}
}

func TestTheMeterFollowsTheServersCount(t *testing.T) {
	c := newChat(t, 16384)
	c.say(words(1000))
	estimate := c.read().Tokens
	c.reply("ok", 2*estimate)
	c.say(words(1000))
	if got, want := c.read().Tokens, 2*estimate+2*1009; got != want {
		t.Errorf("with a count twice the estimate, got %d, want %d", got, want)
	}
	c.reply("ok", 5)
	if got := c.read().Tokens; got < estimate+1000 {
		t.Errorf("a count of 5 was believed: %d", got)
	}
	c.add(session.Entry{Kind: session.KindMove, To: 1})
	if got := c.read().Tokens; got < estimate || got > 2*estimate {
		t.Errorf("after a rewind, got %d", got)
	}
}

func BenchmarkMeterAfterManySteps(b *testing.B) {
	c := newChat(b, 0)
	c.say("go")
	for range 2000 {
		c.step("read", "a.go", words(300))
	}
	for b.Loop() {
		c.read()
	}
}
