package compaction

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/session"
	"freegent/providers/wire"
)

// Describe says what fills the context window, the largest part first.
func Describe(request wire.Request, history session.Context, reading Reading, window int) string {
	sizes := map[string]int{"System prompt": messagesTokens(request.Messages...), "Tool definitions": toolsTokens(request.Tools)}
	for i, message := range history.Messages {
		for at, part := range message.Parts {
			label := labelOf(part, history.Sources[i])
			if sizes[label] += partTokens(part); at == 0 {
				sizes[label] += messageTokens
			}
		}
	}
	labels := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	width := len(slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) }))

	var text strings.Builder
	if window > 0 {
		fmt.Fprintf(&text, "Context: %d of %d tokens (%d%%). Compaction starts at %d.", reading.Tokens, window, 100*reading.Tokens/window, Limit(window))
	} else {
		fmt.Fprintf(&text, "Context: %d tokens. The window is not known, so compaction starts when the server says that it is full.", reading.Tokens)
	}
	for _, label := range labels {
		share := float64(sizes[label]) / float64(reading.estimate)
		fmt.Fprintf(&text, "\n%-*s %7.0f %3.0f%%", width, label, share*float64(reading.Tokens), 100*share)
	}
	text.WriteString("\nThe parts are estimates. /compact summarises the history now.")
	return text.String()
}

func labelOf(part llms.ContentPart, source *session.Entry) string {
	switch part := part.(type) {
	case wire.Reasoning:
		return "Reasoning"
	case llms.ToolCall:
		return "Tool calls"
	case llms.ToolCallResponse:
		return "Results of " + part.Name
	case llms.BinaryContent:
		return "Images"
	}
	switch source.Kind {
	case session.KindCompaction:
		return "Summary"
	case session.KindReply:
		return "Replies"
	case session.KindInstruction:
		return "Instructions"
	}
	return "Your messages"
}
