package wire

import (
	"context"

	"github.com/tmc/langchaingo/llms"
)

// Func is a function as an llms.Model. Of langchaingo's options it honours
// the tools, the limit on tokens, the thinking mode and the streaming functions.
type Func func(ctx context.Context, request Request) (Reply, error)

// Generate calls f.
func (f Func) Generate(ctx context.Context, request Request) (Reply, error) { return f(ctx, request) }

// Call implements llms.Model.
func (f Func) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, f, prompt, options...)
}

// GenerateContent implements llms.Model.
func (f Func) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var chosen llms.CallOptions
	for _, option := range options {
		option(&chosen)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	reply, err := f(ctx, Request{
		Messages:  messages,
		Tools:     chosen.Tools,
		MaxTokens: chosen.MaxTokens,
		Effort:    effortOf(&chosen),
		Stream:    streamTo(ctx, &chosen, stop),
	})
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	if err != nil {
		return nil, err
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choiceOf(reply)}}, nil
}

func effortOf(options *llms.CallOptions) string {
	thinking := llms.GetThinkingConfig(options)
	switch {
	case thinking == nil || thinking.Mode == llms.ThinkingModeAuto:
		return ""
	case thinking.Mode == llms.ThinkingModeNone:
		return "off"
	}
	return string(thinking.Mode)
}

// streamTo feeds langchaingo's streaming functions, which end a request by returning an error.
func streamTo(ctx context.Context, options *llms.CallOptions, stop func(error)) Stream {
	send := func(reasoning, text []byte) {
		if options.StreamingFunc != nil && text != nil && ctx.Err() == nil {
			if err := options.StreamingFunc(ctx, text); err != nil {
				stop(err)
			}
		}
		if options.StreamingReasoningFunc != nil && ctx.Err() == nil {
			if err := options.StreamingReasoningFunc(ctx, reasoning, text); err != nil {
				stop(err)
			}
		}
	}
	return Stream{
		Text:      func(delta string) { send(nil, []byte(delta)) },
		Reasoning: func(delta string) { send([]byte(delta), nil) },
	}
}

// replyKey is where a choice's GenerationInfo holds the whole Reply, so that
// nothing is lost through another llms.Model that wraps ours.
const replyKey = "Reply"

func choiceOf(reply Reply) *llms.ContentChoice {
	choice := &llms.ContentChoice{
		Content:          reply.Text(),
		ReasoningContent: reply.Reasoning(),
		ToolCalls:        reply.Calls(),
		StopReason:       "stop",
		GenerationInfo: map[string]any{
			replyKey:             reply,
			"PromptTokens":       reply.Usage.Input,
			"PromptCachedTokens": reply.Usage.Cached,
			"CompletionTokens":   reply.Usage.Output,
			"TotalTokens":        reply.Usage.Input + reply.Usage.Output,
		},
	}
	if len(choice.ToolCalls) > 0 {
		choice.FuncCall, choice.StopReason = choice.ToolCalls[0].FunctionCall, "tool_calls"
	}
	if reply.Truncated {
		choice.StopReason = "length"
	}
	return choice
}
