// Package history turns any list of messages into a conversation that every
// server accepts, whichever models wrote it and wherever it was cut.
//
// What a message becomes depends on no later step, so a request still starts
// with the one before it, and prompt caches hit.
package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/wire"
)

// History is a conversation that starts with the user and waits for the model.
type History struct {
	System   string
	Messages []Message
	// TextBytes is the size of its text, without reasoning.
	TextBytes int
}

// Message is the user's or the assistant's, and is never empty.
type Message struct {
	Assistant bool
	// Parts holds llms.TextContent that is not blank. The user's may also hold
	// llms.BinaryContent and llms.ImageURLContent; the assistant's, the
	// receiver's own wire.Reasoning and llms.ToolCall with a JSON object as arguments.
	Parts []llms.ContentPart
	// Results answers each of the calls, in their order.
	Results []Result
}

// Result is what came of a tool call. Its text is not blank.
type Result struct {
	CallID, Name, Text string
	Images             []llms.ContentPart
}

// UserText returns a message of the user's.
func UserText(text string) Message {
	return Message{Parts: []llms.ContentPart{llms.TextContent{Text: text}}}
}

// ResultImages returns the results' images as a message of the user's, for
// formats whose tool results are text alone.
func (m Message) ResultImages() (images Message, found bool) {
	for _, result := range m.Results {
		if len(result.Images) > 0 {
			images.Parts = append(images.Parts, llms.TextContent{Text: "From the " + result.Name + " tool:"})
			images.Parts = append(images.Parts, result.Images...)
		}
	}
	return images, len(images.Parts) > 0
}

// Prepare makes the history for the model named maker.
func Prepare(messages []llms.MessageContent, maker string, takesImages bool) History {
	b := builder{maker: maker, takesImages: takesImages}
	b.Messages = make([]Message, 0, len(messages)+1)
	for i, message := range messages {
		switch {
		case message.Role == llms.ChatMessageTypeSystem && i == 0:
			b.System = wire.JoinText(message.Parts)
			b.TextBytes += len(b.System)
		case message.Role == llms.ChatMessageTypeAI:
			b.addAssistant(message.Parts, messages[i+1:])
		case message.Role == llms.ChatMessageTypeTool:
			b.addUnclaimed(message.Parts)
		default:
			b.addUser(message.Parts)
		}
	}
	b.prompt()
	return b.History
}

type builder struct {
	History
	maker       string
	takesImages bool
	// claimed holds the ids, as they came, of the last assistant message's calls.
	claimed []string
}

// prompt makes sure that the assistant has something to answer. Servers refuse
// a message of its own that comes first, last or after another.
func (b *builder) prompt() {
	if n := len(b.Messages); n == 0 || b.Messages[n-1].Assistant && len(b.Messages[n-1].Results) == 0 {
		b.Messages = append(b.Messages, UserText("Continue."))
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (b *builder) addUser(parts []llms.ContentPart) {
	kept := make([]llms.ContentPart, 0, len(parts))
	for _, part := range parts {
		switch content := part.(type) {
		case llms.TextContent:
			if !isBlank(content.Text) {
				kept = append(kept, part)
				b.TextBytes += len(content.Text)
			}
		case llms.BinaryContent, llms.ImageURLContent:
			if !b.takesImages {
				part = llms.TextContent{Text: imageNote}
			}
			kept = append(kept, part)
		}
	}
	if len(kept) > 0 {
		b.Messages = append(b.Messages, Message{Parts: kept})
	}
}

const imageNote = "[An image is left out here: this model cannot view it.]"

func (b *builder) addAssistant(parts []llms.ContentPart, later []llms.MessageContent) {
	message := Message{Assistant: true, Parts: make([]llms.ContentPart, 0, len(parts))}
	b.claimed = b.claimed[:0]
	// Reasoning that nothing follows, as in a reply that was stopped, is refused.
	substance := 0
	for _, part := range parts {
		switch content := part.(type) {
		case wire.Reasoning:
			if b.maker != "" && content.Maker == b.maker {
				message.Parts = append(message.Parts, part)
			}
		case llms.TextContent:
			if !isBlank(content.Text) {
				message.Parts = append(message.Parts, part)
				b.TextBytes += len(content.Text)
				substance = len(message.Parts)
			}
		case llms.ToolCall:
			call := acceptable(content)
			result := b.resultOf(content.ID, later)
			result.CallID, result.Name = call.ID, call.FunctionCall.Name
			message.Parts, message.Results = append(message.Parts, call), append(message.Results, result)
			b.claimed = append(b.claimed, content.ID)
			b.TextBytes += len(call.FunctionCall.Arguments) + len(result.Text)
			substance = len(message.Parts)
		}
	}
	if substance == 0 {
		return
	}
	b.prompt()
	message.Parts = message.Parts[:substance]
	b.Messages = append(b.Messages, message)
}

// resultOf finds a call's result before the assistant's next message.
func (b *builder) resultOf(id string, later []llms.MessageContent) Result {
	for _, message := range later {
		if message.Role == llms.ChatMessageTypeAI {
			break
		}
		for i, part := range message.Parts {
			response, ok := part.(llms.ToolCallResponse)
			if !ok || response.ToolCallID != id {
				continue
			}
			result := Result{Text: response.Content}
			for _, extra := range message.Parts[i+1:] {
				if _, isImage := extra.(llms.BinaryContent); !isImage {
					break
				} else if b.takesImages {
					result.Images = append(result.Images, extra)
				} else {
					result.Text += "\n" + imageNote
				}
			}
			if isBlank(result.Text) {
				result.Text = "(no output)"
			}
			return result
		}
	}
	return Result{Text: wire.FailurePrefix + "this call was interrupted, and has no result."}
}

// addUnclaimed keeps, as the user's text, a result whose call is no longer there.
func (b *builder) addUnclaimed(parts []llms.ContentPart) {
	for _, part := range parts {
		if response, ok := part.(llms.ToolCallResponse); ok && !slices.Contains(b.claimed, response.ToolCallID) {
			b.addUser(UserText("Result of an earlier " + cmp.Or(response.Name, "tool") + " call:\n" + response.Content).Parts)
		}
	}
}
