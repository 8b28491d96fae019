package wire

import (
	"context"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// Generate calls any llms.Model. A model with a Generate method like Func's is
// given the request whole. A cancelled request returns the context's error.
func Generate(ctx context.Context, model llms.Model, request Request) (Reply, error) {
	if native, ok := model.(interface {
		Generate(context.Context, Request) (Reply, error)
	}); ok {
		return native.Generate(ctx, request)
	}

	var options []llms.CallOption
	if request.MaxTokens > 0 {
		options = append(options, llms.WithMaxTokens(request.MaxTokens))
	}
	if request.Effort != "" && request.Effort != "off" {
		options = append(options, llms.WithThinkingMode(llms.ThinkingMode(request.Effort)))
	}
	// The stock clients stream pieces of tool calls as if they were text, and
	// mix up interleaved calls, so only a request without tools is streamed.
	streamed := false
	if len(request.Tools) > 0 {
		options = append(options, llms.WithTools(request.Tools))
	} else if request.Stream.Text != nil {
		options = append(options, llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			if len(chunk) > 0 {
				streamed = true
				request.Stream.Text(string(chunk))
			}
			return nil
		}))
	}
	response, err := model.GenerateContent(ctx, stockMessages(model, request.Messages), options...)
	if ctx.Err() != nil {
		return Reply{}, ctx.Err()
	}
	if err != nil {
		return Reply{}, err
	}
	if streamed {
		request.Stream = Stream{}
	}
	return replyOf(response, request), nil
}

// stockMessages leaves out what the stock clients refuse: reasoning, and images in a tool message.
func stockMessages(model llms.Model, messages []llms.MessageContent) []llms.MessageContent {
	// OpenAI's client takes an image only as a URL, and the others only as bytes.
	takesURLs := strings.HasPrefix(fmt.Sprintf("%T", model), "*openai.")
	plain := make([]llms.MessageContent, 0, len(messages))
	var images []llms.ContentPart
	for i, message := range messages {
		kept := llms.MessageContent{Role: message.Role}
		for _, part := range message.Parts {
			_, isReasoning := part.(Reasoning)
			image, isImage := part.(llms.BinaryContent)
			if isImage && takesURLs {
				part = llms.ImageURLPart(image.String())
			}
			if isImage && message.Role == llms.ChatMessageTypeTool {
				images = append(images, part)
			} else if !isReasoning {
				kept.Parts = append(kept.Parts, part)
			}
		}
		if len(kept.Parts) > 0 {
			plain = append(plain, kept)
		}
		if len(images) > 0 && (i+1 == len(messages) || messages[i+1].Role != llms.ChatMessageTypeTool) {
			plain, images = append(plain, llms.MessageContent{Role: llms.ChatMessageTypeHuman, Parts: images}), nil
		}
	}
	return plain
}

// replyOf joins all choices, since some clients give one for each content block.
func replyOf(response *llms.ContentResponse, request Request) Reply {
	draft := NewDraft("", request)
	if response == nil {
		return draft.Reply()
	}
	for _, choice := range response.Choices {
		draft.AddReasoning(choice.ReasoningContent)
		draft.AddText(choice.Content)
		if whole, ok := choice.GenerationInfo[replyKey].(Reply); ok {
			return whole
		}
		for _, call := range choice.ToolCalls {
			if call.FunctionCall != nil {
				draft.AddCall(call.ID, call.FunctionCall.Name, call.FunctionCall.Arguments)
			}
		}
		count := func(key string) int { n, _ := choice.GenerationInfo[key].(int); return n }
		draft.Usage.Input = max(draft.Usage.Input, count("PromptTokens"), count("InputTokens"))
		draft.Usage.Output = max(draft.Usage.Output, count("CompletionTokens"), count("OutputTokens"))
		draft.Usage.Cached = max(draft.Usage.Cached, count("PromptCachedTokens"))
		if reason := strings.ToLower(choice.StopReason); reason == "length" || reason == "max_tokens" {
			draft.Truncated = true
		}
	}
	return draft.Reply()
}
