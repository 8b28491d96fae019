package chat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

func BenchmarkParse100KBIn20ByteDeltas(b *testing.B) {
	chunk := `data: {"id":"chatcmpl-2CAFiW4ZNJB6JVsyblPbfnp1dh","object":"chat.completion.chunk","created":1700000000,"model":"qwen3",` +
		`"choices":[{"index":0,"delta":{"content":"the quick brown fox\n"},"finish_reason":null}]}` + "\n\n"
	text := strings.Repeat(chunk, 5000) + stream()
	for b.Loop() {
		reply, err := transport.Client{}.Parse(strings.NewReader(text), newParser("p|m", withRead), func() {})
		if err != nil || len(reply.Text()) != 100_000 {
			b.Fatal(err)
		}
	}
}

// Half of the messages are tool results of 1 KB.
func BenchmarkEncode100Messages(b *testing.B) {
	request := withRead
	request.Messages = []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Fix it.")}
	for i := range 50 {
		call := llms.ToolCall{ID: fmt.Sprint("call_", i), FunctionCall: &llms.FunctionCall{Name: "read", Arguments: `{"path":"app/parser.go"}`}}
		result := llms.ToolCallResponse{ToolCallID: call.ID, Content: strings.Repeat("\tfields = append(fields, line[start:i])\n", 25)}
		request.Messages = append(request.Messages,
			llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{llms.TextPart("Let me look."), call}},
			llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{result}})
	}
	for b.Loop() {
		if _, err := transport.Marshal(newBody(wire.Endpoint{}, request, history.Prepare(request.Messages, "p|m", true), 0)); err != nil {
			b.Fatal(err)
		}
	}
}
