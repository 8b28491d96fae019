package agent_test

import (
	"context"
	"slices"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"freegent/app/agent"
	"freegent/app/session"
	. "freegent/providers/mockmodel"
	"freegent/providers/wire"
)

// chat is a conversation in memory, with one tool that gives back its arguments.
type chat struct {
	*session.Session
	model llms.Model
}

func (c chat) add(entry session.Entry) error {
	_, err := c.Append(entry)
	return err
}

func (c chat) Next(context.Context) (llms.Model, wire.Request, error) {
	echo := llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: "echo", Parameters: Args{"type": "object"}}}
	return c.model, wire.Request{Messages: c.Context().Messages, Tools: []llms.Tool{echo}}, nil
}

func (c chat) AddReply(reply wire.Reply) error {
	return c.add(session.Entry{Kind: session.KindReply, Reply: session.NewReply(reply)})
}

func (c chat) Instruct(text string) error {
	return c.add(session.Entry{Kind: session.KindInstruction, Text: text})
}

func (c chat) Run(_ context.Context, call llms.ToolCall) (string, error) {
	return call.FunctionCall.Arguments, c.Refuse(call, call.FunctionCall.Arguments)
}

func (c chat) Refuse(call llms.ToolCall, text string) error {
	return c.add(session.Entry{Kind: session.KindResult, Result: &session.Result{CallID: call.ID, Text: text}})
}

func (chat) Shrink(_ context.Context, overflow *wire.Error) error { return overflow }
func (chat) Continues(context.Context) (bool, error)              { return false, nil }
func (chat) Concurrent(string) bool                               { return true }

func TestAStockLangchaingoModelDrivesTheLoop(t *testing.T) {
	server := Start(t, Text("Looking.").Call("echo", `{"n":1}`).Call("echo", `{"n":2}`), Call("echo", `{"n":3}`), Text("Done."))
	stock, err := openai.New(openai.WithBaseURL(server.URL), openai.WithToken("none"), openai.WithModel(DefaultModel))
	if err != nil {
		t.Fatal(err)
	}
	c := chat{session.Store{}.New(""), stock}
	if err := c.add(session.Entry{Kind: session.KindUser, Message: &session.Message{Text: "go"}}); err != nil {
		t.Fatal(err)
	}
	if err := (agent.Loop{Conversation: c, Tools: c, Breaking: func() bool { return false }}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	results, final := server.Requests()[2].Texts("tool"), c.Latest(session.KindReply).Reply.Text()
	if !slices.Equal(results, []string{`{"n":1}`, `{"n":2}`, `{"n":3}`}) || final != "Done." {
		t.Errorf("the model was sent %q, and said %q", results, final)
	}
}
