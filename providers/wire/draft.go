package wire

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// Draft gathers a Reply from its pieces, and streams them as they come.
type Draft struct {
	Usage     Usage
	Truncated bool

	maker   string
	request Request
	parts   []llms.ContentPart
	// At most one of text and reasoning is being written.
	text, reasoning strings.Builder
	// blank is white space that counts as text only if something follows it.
	blank strings.Builder
}

// NewDraft starts the reply of the model named maker to a request.
func NewDraft(maker string, request Request) *Draft { return &Draft{maker: maker, request: request} }

// AddText appends to what the model says.
func (d *Draft) AddText(delta string) {
	if d.text.Len() == 0 {
		d.blank.WriteString(delta)
		if strings.TrimSpace(delta) == "" {
			return
		}
		delta = strings.TrimLeft(d.blank.String(), "\r\n")
		d.EndPart()
	}
	d.text.WriteString(delta)
	if d.request.Stream.Text != nil && delta != "" {
		d.request.Stream.Text(delta)
	}
}

// AddReasoning appends to what the model thinks.
func (d *Draft) AddReasoning(delta string) {
	if delta == "" {
		return
	}
	if d.reasoning.Len() == 0 {
		d.EndPart()
	}
	d.reasoning.WriteString(delta)
	if d.request.Stream.Reasoning != nil {
		d.request.Stream.Reasoning(delta)
	}
}

// SealReasoning ends the reasoning, which may be empty, with what its maker needs back.
func (d *Draft) SealReasoning(opaque json.RawMessage) {
	if d.reasoning.Len() == 0 {
		d.EndPart()
	}
	d.parts = append(d.parts, Reasoning{llms.TextContent{Text: d.reasoning.String()}, d.maker, opaque})
	d.reasoning.Reset()
}

// EndPart ends the text or reasoning that is being written.
func (d *Draft) EndPart() {
	if d.reasoning.Len() > 0 {
		d.SealReasoning(nil)
	}
	if d.text.Len() > 0 {
		d.parts = append(d.parts, llms.TextContent{Text: d.text.String()})
	}
	d.text.Reset()
	d.blank.Reset()
}

// AddCall appends a whole tool call, and returns its id: a new one if the
// server gave none, or one that the conversation already has.
func (d *Draft) AddCall(id, name, arguments string) string {
	d.EndPart()
	hasID := func(part llms.ContentPart) bool {
		call, ok := part.(llms.ToolCall)
		return ok && call.ID == id
	}
	holdsID := func(message llms.MessageContent) bool { return slices.ContainsFunc(message.Parts, hasID) }
	if id == "" || slices.ContainsFunc(d.parts, hasID) || slices.ContainsFunc(d.request.Messages, holdsID) {
		id = "call_" + rand.Text()[:12]
	}
	if strings.TrimSpace(arguments) == "" && !d.Truncated {
		arguments = "{}"
	}
	d.parts = append(d.parts, llms.ToolCall{ID: id, Type: "function", FunctionCall: &llms.FunctionCall{Name: name, Arguments: arguments}})
	return id
}

// Reply returns what has been gathered.
func (d *Draft) Reply() Reply {
	d.EndPart()
	return Reply{Parts: d.parts, Model: d.maker, Usage: d.Usage, Truncated: d.Truncated}
}

// Opening returns the text so far, if the reply has nothing else yet.
func (d *Draft) Opening() string {
	if len(d.parts) > 0 {
		return ""
	}
	return d.text.String()
}

// Rethink replaces the Opening, which has been streamed as text, by reasoning and text.
func (d *Draft) Rethink(thought, text string) {
	d.text.Reset()
	if d.request.Stream.Restart != nil {
		d.request.Stream.Restart()
	} else {
		// What can't be withdrawn is not sent twice.
		defer func(stream Stream) { d.request.Stream = stream }(d.request.Stream)
		d.request.Stream = Stream{}
	}
	d.AddReasoning(thought)
	d.AddText(text)
}
