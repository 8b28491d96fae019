// Package inline finds the reasoning and the tool calls that local models
// write into their text, where the server has not taken them out.
package inline

import (
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/wire"
)

const (
	thinkOpen, thinkClose = "<think>", "</think>"
	callOpen, callClose   = "<tool_call>", "</tool_call>"
	space                 = " \t\r\n"
)

type state int

const (
	starting state = iota
	thinking
	speaking
	// calling holds everything back, from what looks like a call to the end of the reply.
	calling
)

// Filter passes a reply's text on to its draft as it comes, but for what may be the start of a tag.
type Filter struct {
	draft *wire.Draft
	tools []llms.Tool
	state state
	held  string
	calls strings.Builder
	quote quoting
}

// New returns a filter that knows these tools.
func New(draft *wire.Draft, tools []llms.Tool) *Filter { return &Filter{draft: draft, tools: tools} }

// Write takes the next piece of text.
func (f *Filter) Write(delta string) {
	text := f.held + delta
	f.held = ""
	for text != "" {
		switch f.state {
		case starting:
			text = f.start(text)
		case thinking:
			text = f.think(text)
		case speaking:
			text = f.speak(text)
		case calling:
			f.calls.WriteString(text)
			return
		}
	}
}

// start looks for <think>, which counts only at the very start.
func (f *Filter) start(text string) (rest string) {
	trimmed := strings.TrimLeft(text, space)
	if rest, ok := strings.CutPrefix(trimmed, thinkOpen); ok {
		f.state = thinking
		return rest
	}
	if strings.HasPrefix(thinkOpen, trimmed) {
		f.say(text[:len(text)-len(trimmed)])
		f.held = trimmed
		return ""
	}
	f.state = speaking
	return text
}

func (f *Filter) think(text string) (rest string) {
	thought, rest, closed := strings.Cut(text, thinkClose)
	if closed {
		f.state = speaking
	} else if at := strings.LastIndexByte(text, '<'); at >= 0 && strings.HasPrefix(thinkClose, text[at:]) {
		thought, f.held = text[:at], text[at:]
	}
	f.draft.AddReasoning(thought)
	return rest
}

func (f *Filter) speak(text string) (rest string) {
	at := strings.IndexByte(text, '<')
	if at < 0 || len(f.tools) == 0 {
		f.say(text)
		return ""
	}
	f.say(text[:at])
	text = text[at:]
	if !f.quote.open() {
		if starts, undecided := startsCall(text); starts {
			f.state = calling
			return text
		} else if undecided {
			f.held = text
			return ""
		}
	}
	f.say(text[:1])
	return text[1:]
}

func startsCall(text string) (starts, undecided bool) {
	const mostSpace = 32
	rest, opened := strings.CutPrefix(text, callOpen)
	if !opened {
		return false, strings.HasPrefix(callOpen, text)
	}
	body := strings.TrimLeft(rest, space)
	if len(rest)-len(body) > mostSpace {
		return false, false
	}
	return strings.HasPrefix(body, "{") || strings.HasPrefix(body, functionOpen), strings.HasPrefix(functionOpen, body)
}

func (f *Filter) say(text string) {
	f.quote.read(text)
	f.draft.AddText(text)
}

// Close passes on what was held back. Written calls stay text if the reply has proper ones too.
func (f *Filter) Close(hasProperCalls bool) {
	if f.state == thinking {
		f.draft.AddReasoning(f.held)
		return
	}
	f.findUnopenedThought()
	text := f.held + f.calls.String()
	for !hasProperCalls {
		before, body, found := strings.Cut(text, callOpen)
		if !found {
			break
		}
		if f.say(before); !f.quote.open() {
			if name, arguments, rest, ok := f.parseCall(body); ok {
				f.draft.AddCall("", name, arguments)
				text = rest
				continue
			}
		}
		f.say(callOpen)
		text = body
	}
	f.say(text)
}

// findUnopenedThought serves models whose template puts <think> in the prompt.
// Their reasoning looks like text until a line that holds only the closing tag.
func (f *Filter) findUnopenedThought() {
	thought, rest, closed := strings.Cut(f.draft.Opening(), "\n"+thinkClose+"\n")
	if !closed || strings.Contains(thought, thinkOpen) {
		return
	}
	var quote quoting
	if quote.read(thought + "\n"); !quote.open() {
		f.draft.Rethink(thought, rest)
	}
}
