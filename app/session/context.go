package session

import (
	"slices"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
)

// Context is what the model is sent, but for the system message. Until the
// next move or compaction, each Context begins with the one before.
type Context struct {
	Messages []llms.MessageContent
	// Sources holds the entry that each message was made from.
	Sources []*Entry
}

// Context returns the branch as messages. A reply whose calls are not all
// answered yet is left out, so that the result is always a valid request.
func (s *Session) Context() Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	built := s.contextBuilder().Context
	return Context{slices.Clip(built.Messages), slices.Clip(built.Sources)}
}

func (s *Session) contextBuilder() *contextBuilder {
	if s.context != nil {
		return s.context
	}
	s.context = &contextBuilder{images: &s.images}
	branch := inView(s.currentBranch())
	for at, entry := range slices.Backward(branch) {
		if entry.Kind == KindCompaction {
			s.context.startFrom(entry, branch[:at])
			branch = branch[at+1:]
			break
		}
	}
	for _, entry := range branch {
		s.context.add(entry)
	}
	return s.context
}

type contextBuilder struct {
	Context
	images *images
	// A step is held back until its last result has come: results must follow
	// their reply directly and in the calls' order, whenever they were stored.
	step    *Entry
	calls   []Part
	results map[string]*Entry
	waiting []*Entry
	// stale is set for replies from before a compaction. Their reasoning was
	// made, and perhaps signed, for a history that is no longer sent.
	stale bool
}

func (b *contextBuilder) startFrom(compaction *Entry, before []*Entry) {
	b.push(compaction, llms.ChatMessageTypeHuman, llms.TextContent{Text: compaction.Compaction.Summary})
	from := slices.IndexFunc(before, func(e *Entry) bool { return e.ID == compaction.Compaction.KeepFrom })
	if from < 0 {
		return
	}
	b.stale = true
	for _, entry := range before[from:] {
		b.add(entry)
	}
	b.stale = false
}

func (b *contextBuilder) add(entry *Entry) {
	switch entry.Kind {
	case KindReply:
		b.finishStep()
		b.step, b.results = entry, map[string]*Entry{}
		for _, part := range entry.Reply.Parts {
			if part.Type == partCall {
				b.calls = append(b.calls, part)
			}
		}
	case KindResult:
		if b.step != nil {
			b.results[entry.Result.CallID] = entry
		}
	case KindWorkflow:
		if entry.Text != "" {
			b.waiting = append(b.waiting, entry)
		}
	case KindUser, KindShell, KindInstruction:
		b.waiting = append(b.waiting, entry)
	}
	if entry.Kind == KindTurnEnd || entry.StartsTurn() || len(b.unanswered()) == 0 {
		b.finishStep()
	}
}

func (b *contextBuilder) unanswered() (calls []Part) {
	for _, call := range b.calls {
		if b.results[call.CallID] == nil {
			calls = append(calls, call)
		}
	}
	return calls
}

func (b *contextBuilder) finishStep() {
	if b.step != nil {
		if parts := b.step.Reply.content(!b.stale); parts != nil {
			b.push(b.step, llms.ChatMessageTypeAI, parts...)
		}
	}
	for _, call := range b.calls {
		source, result := b.step, interruptedResult(call)
		if stored := b.results[call.CallID]; stored != nil {
			source, result = stored, stored.Result
		}
		response := llms.ToolCallResponse{ToolCallID: call.CallID, Name: call.Tool, Content: result.Text}
		b.push(source, llms.ChatMessageTypeTool, b.withImages(response, result.Images)...)
	}
	for _, entry := range b.waiting {
		text, pictures := entry.Text, []protocol.Image(nil)
		switch entry.Kind {
		case KindUser:
			text, pictures = entry.Message.Text, entry.Message.Images
		case KindShell:
			text = entry.Result.Text
		}
		b.push(entry, llms.ChatMessageTypeHuman, b.withImages(llms.TextContent{Text: text}, pictures)...)
	}
	b.step, b.calls, b.results, b.waiting = nil, nil, nil, nil
}

func (b *contextBuilder) withImages(first llms.ContentPart, pictures []protocol.Image) []llms.ContentPart {
	parts := []llms.ContentPart{first}
	for _, picture := range pictures {
		// The conversation is worth more than a picture that has been deleted.
		if data, err := b.images.load(picture.ID); err == nil {
			parts = append(parts, llms.BinaryContent{MIMEType: picture.MIME, Data: data})
		}
	}
	return parts
}

func (b *contextBuilder) push(source *Entry, role llms.ChatMessageType, parts ...llms.ContentPart) {
	b.Messages = append(b.Messages, llms.MessageContent{Role: role, Parts: parts})
	b.Sources = append(b.Sources, source)
}
