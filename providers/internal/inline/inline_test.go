package inline

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/wire"
)

const written = `<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>`

// filter passes text through in pieces of one size, and spells out the reply.
func filter(text string, size int, hasProperCalls bool) string {
	schema := json.RawMessage(`{"properties":{"path":{"type":"string"},"limit":{"type":"integer"}}}`)
	draft := wire.NewDraft("p|m", wire.Request{})
	f := New(draft, []llms.Tool{{Function: &llms.FunctionDefinition{Name: "read", Parameters: schema}}})
	for ; text != ""; text = text[min(size, len(text)):] {
		f.Write(text[:min(size, len(text))])
	}
	f.Close(hasProperCalls)
	var parts []string
	for _, part := range draft.Reply().Parts {
		switch part := part.(type) {
		case wire.Reasoning:
			parts = append(parts, "("+part.Text+")")
		case llms.TextContent:
			parts = append(parts, part.Text)
		case llms.ToolCall:
			parts = append(parts, part.FunctionCall.Name+part.FunctionCall.Arguments)
		}
	}
	return strings.Join(parts, "|")
}

var found = map[string]string{
	written: `read{"path":"a"}`,
	"Let me look. " + written + "\n" + written: `Let me look. |read{"path":"a"}|read{"path":"a"}`,
	"```\ncode\n```\n" + written + "\nDone.":   "```\ncode\n```\n|read{\"path\":\"a\"}|Done.",
	"\n<think>a < b</think>\n\n" + written:     `(a < b)|read{"path":"a"}`,
	"<think>" + written + "</think>No.":        "(" + written + ")|No.",
	"Hm.\n</think>\n\nYes.":                    "(Hm.)|Yes.",
	"Hm.\n</think>\n\n" + written:              `(Hm.)|read{"path":"a"}`,
	"<think>cut off </th":                      "(cut off </th)",
	"<tool_call>\n{\"name\":\"read\",\"arguments\":{\"path\":\"</tool_call>\"}}\n</tool_call>":                                        `read{"path":"</tool_call>"}`,
	`<tool_call>{"name":"read","arguments":"{\"path\":\"a\"}"}</tool_call>`:                                                           `read{"path":"a"}`,
	"<tool_call>\n<function=read>\n<parameter=path>\n12\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>\n</tool_call>": `read{"limit":5,"path":"12"}`,
}

var untouched = []string{
	"```xml\n" + written + "\n```", "````\n```\n" + written + "\n```\n````", "~~~\n" + written, "Write `" + written + "`.", "``" + written + "``",
	"> " + written, "Like so:\n\n    " + written, `It said "` + written + `".`, "It said '" + written + "'.",
	strings.Replace(written, "read", "erase", 1), strings.TrimSuffix(written, callClose), strings.Replace(written, "}}", "}", 1),
	"The <tool_call> tag, and <think> too.", "a < b <tool", "<thin",
	"It ends with </think>\nas a rule.", "```\nHm.\n</think>\n```", "Like so:\n<think>\nHm.\n</think>\nYes.",
}

func TestTagsAreFoundHoweverTheTextIsSplit(t *testing.T) {
	for size := 1; size < 80; size++ {
		for text, want := range found {
			if got := filter(text, size, false); got != want {
				t.Fatalf("%q in pieces of %d: got %q, want %q", text, size, got, want)
			}
		}
		for _, text := range untouched {
			if got := filter(text, size, false); got != text {
				t.Fatalf("%q in pieces of %d became %q", text, size, got)
			}
		}
	}
}

func TestAWrittenCallBesideProperOnesIsNotRunTwice(t *testing.T) {
	if got := filter(written, 5, true); got != written {
		t.Errorf("got %q", got)
	}
}

func FuzzSplittingChangesNothing(f *testing.F) {
	for text := range found {
		f.Add(text, uint8(1))
	}
	for _, text := range untouched {
		f.Add(text, uint8(4))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		// Deltas hold whole characters, which pieces of any size do only in ASCII.
		text = strings.Map(func(r rune) rune { return r & 0x7f }, text)
		if whole, split := filter(text, len(text), false), filter(text, int(size)+1, false); whole != split {
			t.Errorf("whole %q, split %q", whole, split)
		}
	})
}
