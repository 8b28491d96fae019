package contract

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

func TestTextAndReasoningAreStreamed(t *testing.T) {
	const thought, said = "The bound is off by one, so…", "Fixed: 世界 \"quoted\" <b> \\ and\n\n    indented."
	each(t, formats, func(t *talk) {
		var text, reasoning strings.Builder
		t.request.Stream = wire.Stream{Text: func(s string) { text.WriteString(s) }, Reasoning: func(s string) { reasoning.WriteString(s) }}
		reply := t.step(mockmodel.Reasoning(thought).Text(said).Pace(3, 0).Usage(900, 30, 700))
		want(t, "text", [2]string{reply.Text(), text.String()}, [2]string{said, said})
		want(t, "reasoning", [2]string{reply.Reasoning(), reasoning.String()}, [2]string{thought, thought})
		want(t, "model", reply.Model, t.name+"|"+t.model)
		want(t, "system", t.sent().System, "Be brief.")
		usage := wire.Usage{Input: 900, Output: 30, Cached: 700}
		if t.name == "ollama" {
			usage.Cached = 0
		}
		want(t, "usage", reply.Usage, usage)
	})
}

func TestTextArrivesBeforeTheReplyEnds(t *testing.T) {
	each(t, formats, func(t *talk) {
		gate := mockmodel.NewGate()
		t.request.Stream.Text = func(string) { gate.Release() }
		want(t, "text", t.step(mockmodel.Text("One").Hold(gate).Text(" two")).Text(), "One two")
	})
}

func TestParallelCallsAndTheirResults(t *testing.T) {
	each(t, slices.Concat(formats, dialects), func(t *talk) {
		reply := t.step(mockmodel.Text("Looking.").Call("read", `{"path":"a.go"}`).Call("read", `{"path":"b.go"}`).Call("read", "").Pace(4, 0))
		want(t, "calls", outline(reply), `read{"path":"a.go"} read{"path":"b.go"} read{}`)
		first := t.sent()
		t.step(mockmodel.Text("Done."))
		want(t, "extends the first", t.sent().Extends(first), true)
		want(t, "results", len(t.sent().Texts("tool")), 3)
		want(t, "connections", t.server.Connections(), 1)
	})
}

func TestAReplyCutOffInsideACallSaysSo(t *testing.T) {
	each(t, formats, func(t *talk) {
		reply := t.step(mockmodel.Call("read", `{"path":"a`).Truncated())
		want(t, "truncated", reply.Truncated, true)
		want(t, "calls", outline(reply), `read{"path":"a`)
		t.step(mockmodel.Text("Sorry."))
		t.wantInBody("invalid_json")
	})
}

func TestAnEventOfThreeMegabytes(t *testing.T) {
	long := strings.Repeat("0123456789", 300_000)
	each(t, formats, func(t *talk) {
		want(t, "is whole", t.step(mockmodel.Text(long).Pace(len(long), 0)).Text() == long, true)
	})
}

func TestImagesGoWithMessagesAndResults(t *testing.T) {
	images := func(request mockmodel.Request) (count int) {
		for _, message := range request.Messages {
			count += message.Images
		}
		return count
	}
	each(t, slices.Concat(formats, dialects), func(t *talk) {
		t.say(llms.MessageContent{Role: llms.ChatMessageTypeHuman, Parts: []llms.ContentPart{llms.TextPart("See:"), picture}},
			assistant(call("a", "read", "{}"), call("b", "read", "{}")), result("a", "", picture), result("b", "text"))
		t.step(mockmodel.Text("A cat."))
		want(t, "images", images(t.sent()), 2)

		t.server.Add(mockmodel.Status(400, "this model does not support image input"))
		reply := t.step(mockmodel.Text("I see nothing."))
		want(t, "images after a refusal", images(t.sent()), 0)
		want(t, "warns", strings.Contains(reply.Warning, "refused the images"), true)

		endpoint := t.endpoint(t.server.URL)
		endpoint.TextOnly = true
		t.client = t.new(endpoint)
		t.step(mockmodel.Text("Nor now."))
		want(t, "images for a text model", images(t.sent()), 0)
		t.wantInBody("cannot view it")
	})
}

func TestEffortInEachFormatsWords(t *testing.T) {
	spelled := map[string][3]string{
		"chat": {"", "none", "high"}, "responses": {"", "none", "high"}, "anthropic": {"", "disabled", "enabled"}, "ollama": {"", "false", "true"},
	}
	each(t, formats, func(t *talk) {
		for i, effort := range []string{"", "off", "high"} {
			t.request.Effort, t.request.MaxTokens = effort, 5000
			t.step(mockmodel.Text("Yes."))
			want(t, "effort "+effort, t.sent().Effort, spelled[t.name][i])
			want(t, "limit", t.sent().MaxTokens, 5000)
		}
	})
}

func TestARefusedEffortIsDroppedOnceAndRemembered(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.request.Effort = "low"
		t.server.Add(mockmodel.Status(400, "this model does not support thinking effort"))
		t.step(mockmodel.Text("One."))
		t.step(mockmodel.Text("Two."))
		want(t, "requests", len(t.server.Requests()), 3)
		want(t, "effort", t.sent().Effort, "")
	})
}

func TestPromptsAreCachedWhereThatMustBeAskedFor(t *testing.T) {
	marks := map[string]string{"responses": `"prompt_cache_key":"session-1"`, "anthropic": `"cache_control"`, "openrouter": `"cache_control"`}
	each(t, slices.Concat(formats, dialects), func(t *talk) {
		for range 5 {
			t.step(mockmodel.Call("read", "{}"))
		}
		if t.wantInBody(marks[t.name]); t.name == "anthropic" {
			want(t, "marks", strings.Count(string(t.sent().Body), "cache_control"), 3)
		}
	})
}

func TestAServerThatCountsFarTooFewTokensIsPointedOutOnce(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.say(user(strings.Repeat("word ", 20_000)))
		want(t, "with a true count", t.step(mockmodel.Text("Hm.")).Warning, "")
		want(t, "warns", strings.Contains(t.step(mockmodel.Text("Hm.").Usage(4096, 1, 0)).Warning, "cutting the prompt"), true)
		want(t, "the second time", t.step(mockmodel.Text("Hm.").Usage(4096, 1, 0)).Warning, "")
	})
}

func TestCancellingLeavesTheServer(t *testing.T) {
	each(t, formats, func(t *talk) {
		gate := mockmodel.NewGate()
		t.server.Add(mockmodel.Text("One").Hold(gate))
		ctx, cancel := context.WithCancel(t.Context())
		t.request.Stream.Text = func(string) { cancel() }
		if _, err := wire.Generate(ctx, t.client, t.request); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the context's error", err)
		}
		<-gate.Abandoned()
	})
}

func TestAPlainLangchaingoCaller(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.server.Add(mockmodel.Reasoning("Hm.").Text("Looking.").Call("read", "{}").Usage(50, 7, 0), mockmodel.Text("Hello."))
		streamed := ""
		response, err := t.client.GenerateContent(t.Context(), t.request.Messages, llms.WithTools(t.request.Tools),
			llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error { streamed += string(chunk); return nil }))
		if err != nil {
			t.Fatal(err)
		}
		choice := response.Choices[0]
		want(t, "choice", [4]string{streamed, choice.Content, choice.ReasoningContent, choice.ToolCalls[0].FunctionCall.Name},
			[4]string{"Looking.", "Looking.", "Hm.", "read"})
		want(t, "tokens", choice.GenerationInfo["TotalTokens"], 57)
		answer, err := llms.GenerateFromSinglePrompt(t.Context(), t.client, "Hi.")
		want(t, "answer", answer, "Hello.")
		want(t, "error", err, nil)
	})
}

func TestModelsAreListedWithTheirWindows(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.server.SetModels("big", "small").SetWindow(8192)
		models, err := t.list(t.Context(), t.endpoint(t.server.URL+"/"))
		if err != nil || len(models) != 2 || models[1].ID != "small" || models[1].Window != 8192 {
			t.Errorf("got %+v, %v", models, err)
		}
	})
}
