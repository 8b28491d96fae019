package compaction

import (
	"encoding/json"
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/wire"
)

// Sizes are estimated, since every model has a tokenizer of its own. The Meter
// corrects them with the servers' counts.
const (
	bytesPerToken  = 4
	messageTokens  = 4
	imageTokens    = 1200
	toolFrameBytes = 40
)

// weight is a text's size in quarter tokens. A character outside ASCII is
// about a token by itself.
func weight(text string) int {
	total := 0
	for i := range len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			total++
		} else if utf8.RuneStart(c) {
			total += bytesPerToken
		}
	}
	return total
}

func tokens(text string) int { return (weight(text) + bytesPerToken - 1) / bytesPerToken }

func partTokens(part llms.ContentPart) int {
	switch part := part.(type) {
	case llms.TextContent:
		return tokens(part.Text)
	case wire.Reasoning:
		return tokens(part.Text)
	case llms.ToolCall:
		return messageTokens + tokens(part.FunctionCall.Name) + tokens(part.FunctionCall.Arguments)
	case llms.ToolCallResponse:
		return tokens(part.Content)
	}
	return imageTokens
}

func messagesTokens(messages ...llms.MessageContent) int {
	total := 0
	for _, message := range messages {
		total += messageTokens
		for _, part := range message.Parts {
			total += partTokens(part)
		}
	}
	return total
}

func toolsTokens(tools []llms.Tool) int {
	size := 0
	for _, tool := range tools {
		schema, _ := tool.Function.Parameters.(json.RawMessage)
		size += toolFrameBytes + len(tool.Function.Name) + len(tool.Function.Description) + len(schema)
	}
	return size / bytesPerToken
}

// fixedTokens is what every request of a session holds: the system message and the tools.
func fixedTokens(request wire.Request) int {
	return messagesTokens(request.Messages...) + toolsTokens(request.Tools)
}

// clip shortens text to at most limit tokens, keeping its start and its end.
func clip(text string, limit int) string {
	if tokens(text) <= limit {
		return text
	}
	const gapBytes = 40
	room := limit*bytesPerToken - gapBytes
	if room <= 0 {
		return ""
	}
	head, tail := 0, len(text)
	for left := room * 2 / 3; ; {
		_, size := utf8.DecodeRuneInString(text[head:])
		if left -= max(1, weight(text[head:head+size])); left < 0 {
			break
		}
		head += size
	}
	for left := room / 3; tail > head; {
		_, size := utf8.DecodeLastRuneInString(text[:tail])
		if left -= max(1, weight(text[tail-size:tail])); left < 0 {
			break
		}
		tail -= size
	}
	return fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", text[:head], tail-head, text[tail:])
}

// clipAll shortens the longest texts, all to one size, until they come to at
// most limit tokens. Each counts one more, for what separates them.
func clipAll(texts []string, limit int) []string {
	sizes := make([]int, len(texts))
	for i, text := range texts {
		sizes[i] = tokens(text)
	}
	each := sort.Search(max(limit, 0), func(each int) bool {
		total := 0
		for _, size := range sizes {
			total += min(size, each+1) + 1
		}
		return total > limit
	})
	var clipped []string
	for _, text := range texts {
		if text = clip(text, each); strings.TrimSpace(text) != "" {
			clipped = append(clipped, text)
		}
	}
	return clipped
}

// newest returns the end of texts that fits in limit tokens, if none counts as more than each.
func newest(texts []string, each, limit int) []string {
	from := len(texts)
	for ; from > 0; from-- {
		if limit -= min(tokens(texts[from-1]), each) + 1; limit < 0 {
			break
		}
	}
	return texts[from:]
}
