package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/providers/wire"
)

// askAside puts a question to the model beside the conversation. The request
// begins as the turn's do, so the provider's cache serves most of it.
func (t *task) askAside(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text == "" {
		return protocol.Reply{}, protocol.Usagef("/btw takes a question")
	}
	model, err := t.model.aside()
	if err != nil {
		return protocol.Reply{}, err
	}
	request := t.request()
	request.Messages = slices.Concat(request.Messages, t.journal.Context().Messages, []llms.MessageContent{
		llms.TextParts(llms.ChatMessageTypeHuman, "A side question. Answer it from what you already know, without calling tools:\n\n"+command.Text),
	})
	reply, err := wire.Generate(ctx, model, request)
	if err == nil {
		_, err = t.journal.Append(session.Entry{Kind: session.KindAside, Usage: session.NewUsage(reply.Usage)})
	}
	if err != nil {
		return protocol.Reply{}, err
	}
	if strings.TrimSpace(reply.Text()) == "" {
		return protocol.Reply{}, errors.New("the model needs tools to answer that: send it as a message")
	}
	return protocol.Reply{Text: reply.Text(), Markdown: true}, nil
}
