package contract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"pgregory.net/rapid"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

func TestReasoningGoesBackToItsMakerAndNoOther(t *testing.T) {
	each(t, slices.Concat(formats, dialects), func(t *talk) {
		t.request.Effort = "high"
		t.step(mockmodel.Reasoning("private thought").Call("read", "{}").Call("read", "{}"))
		t.step(mockmodel.Call("read", "{}"))
		switch t.vendor {
		case mockmodel.Groq, mockmodel.Mistral:
		case mockmodel.Gemini:
			want(t, "signatures", strings.Count(string(t.sent().Body), "thought_signature"), 1)
			want(t, "stand-ins", strings.Contains(string(t.sent().Body), "skip_"), false)
		default:
			want(t, "reasoning", t.sent().Messages[1].Reasoning, "private thought")
		}

		t.model = "another-" + t.model
		t.client = t.new(t.endpoint(t.server.URL))
		t.step(mockmodel.Text("Done."))
		want(t, "another model sees it", strings.Contains(string(t.sent().Body), "private thought"), false)
	})
}

func TestRedactedThinkingGoesBack(t *testing.T) {
	each(t, []format{formats[2], dialects[0]}, func(t *talk) {
		t.request.Effort = "low"
		t.step(mockmodel.Reasoning("").Call("read", "{}"))
		t.step(mockmodel.Text("Done."))
		t.wantInBody(`"type":"redacted_thinking"`)
	})
}

func TestThinkingBetweenCallsKeepsItsPlace(t *testing.T) {
	each(t, []format{formats[1], dialects[0]}, func(t *talk) {
		t.step(mockmodel.Reasoning("first").Call("read", `{"path":"a.go"}`).Reasoning("second").Call("read", "{}"))
		t.step(mockmodel.Text("Done."))
		want(t, "in order", regexp.MustCompile(`first.*a\.go.*second`).Match(t.sent().Body), true)
	})
}

func TestAfterACompactionOnlyTheThinkingThatIsStillValidGoesBack(t *testing.T) {
	each(t, dialects[:1], func(t *talk) {
		t.request.Effort = "high"
		t.step(mockmodel.Reasoning("before").Call("read", "{}"))
		t.request.Messages[1] = user("A summary.")
		t.step(mockmodel.Reasoning("after").Call("read", "{}"))
		t.step(mockmodel.Text("Done."))
		want(t, "reasoning", [2]string{t.sent().Messages[1].Reasoning, t.sent().Messages[3].Reasoning}, [2]string{"", "after"})
	})
}

func TestReasoningThatTheServerNoLongerTakesIsLeftOut(t *testing.T) {
	each(t, []format{formats[1], formats[2], dialects[0], dialects[5]}, func(t *talk) {
		t.request.Effort = "high"
		t.step(mockmodel.Reasoning("made under another account").Call("read", "{}"))
		t.server.Add(mockmodel.Status(400, "invalid signature: the encrypted content could not be verified"))
		t.step(mockmodel.Text("Done."))
		want(t, "reasoning", t.sent().Messages[1].Reasoning, "")
	})
}

func TestAVendorBehindAnotherNameIsLearntFromItsRefusals(t *testing.T) {
	for _, f := range dialects[1:5] {
		server := mockmodel.New().Imitate(f.vendor).Always(mockmodel.Reasoning("Hm.").Call("read", "{}"))
		t.Cleanup(server.Close)
		client, request := f.new(wire.Endpoint{Provider: "custom", Model: f.model, URL: server.URL}), opening()
		request.Effort = "low"
		request.Messages = append(request.Messages, assistant(call("toolu_1", "read", "{}")), result("toolu_1", "text"), user("Go on."))
		var refused []int
		for range 3 {
			reply, err := wire.Generate(t.Context(), client, request)
			if err != nil {
				t.Fatalf("%s: %v", f.name, err)
			}
			request.Messages, refused = append(request.Messages, answered(reply)...), append(refused, len(server.Refusals()))
		}
		if refused[1] == 0 || refused[2] != refused[1] {
			t.Errorf("%s: the refusals so far at each step were %v", f.name, refused)
		}
	}
}

// oddMessages are what a stop, a crash, a confused model or another vendor leaves in a history.
func oddMessages(id string) [][]llms.MessageContent {
	return [][]llms.MessageContent{
		{user("Also this.")},
		{user(" \n")},
		{user("bad \xff bytes \x00")},
		{llms.TextParts(llms.ChatMessageTypeSystem, "A late instruction.")},
		{{Role: llms.ChatMessageTypeHuman, Parts: []llms.ContentPart{picture}}},
		{assistant()},
		{assistant(llms.TextPart("\n"))},
		{assistant(llms.TextPart("Stopped here "))},
		{assistant(wire.Reasoning{TextContent: llms.TextPart("Stopped while thinking"), Maker: "anthropic|claude-haiku-4-5"})},
		{assistant(wire.Reasoning{TextContent: llms.TextPart("Unsigned"), Maker: "responses|gpt-5"}, llms.TextPart("Half"))},
		{assistant(call(id, "read", "{}"))},
		{result(id, "its call is gone")},
		{assistant(call(id, "read", "{}")), user("Wait."), result(id, "late", picture)},
		{assistant(call("functions.read:"+id, "read", "[1]")), result("functions.read:"+id, "")},
		{assistant(call(strings.Repeat(id, 50), "repo.read file", `{"a":1,"a":2}`)), result(strings.Repeat(id, 50), "Error: no")},
		{assistant(call(id, "", "{\"path\":\"\xff")), result(id, "Error: no")},
	}
}

func TestAnyModelMayTakeAnyStep(t *testing.T) {
	all := slices.Concat(formats, dialects)
	servers, clients := make([]*mockmodel.Server, len(all)), make([]llms.Model, len(all))
	for i, f := range all {
		servers[i] = mockmodel.New().Imitate(f.vendor)
		clients[i] = f.new(f.endpoint(servers[i].URL))
		t.Cleanup(servers[i].Close)
	}
	replies := []mockmodel.Reply{
		mockmodel.Text("Done."), {}, mockmodel.Reasoning("Only this."), mockmodel.Reasoning("Hm.").Text("So."),
		mockmodel.Call("read", "{}"), mockmodel.Reasoning("Hm.").Text("\n").Call("read", "{}").Call("read", "not JSON"),
		mockmodel.Reasoning("One.").Text("So.").Call("read", "{}"), mockmodel.Reasoning("Hm.").Call("read", `{"pa`).Truncated(),
	}
	rapid.Check(t, func(t *rapid.T) {
		request, at := opening(), 0
		for step := range rapid.IntRange(1, 10).Draw(t, "steps") {
			switch rapid.IntRange(0, 4).Draw(t, "before the step") {
			case 0:
				request.Messages = append(request.Messages, rapid.SampledFrom(oddMessages(fmt.Sprint("id", step))).Draw(t, "odd")...)
			case 1:
				from := rapid.IntRange(1, len(request.Messages)).Draw(t, "compacted up to")
				request.Messages = slices.Concat(request.Messages[:1], []llms.MessageContent{user("Summary.")}[:from%2], request.Messages[from:])
			case 2:
				request.Effort = rapid.SampledFrom([]string{"", "off", "low", "high"}).Draw(t, "effort")
			}
			if rapid.Bool().Draw(t, "changes model") {
				at = rapid.IntRange(0, len(all)-1).Draw(t, "model")
			}
			servers[at].Always(replies[rapid.IntRange(0, len(replies)-1).Draw(t, "reply")])
			before := len(servers[at].Refusals())
			reply, err := wire.Generate(t.Context(), clients[at], request)
			if refusals := servers[at].Refusals()[before:]; err != nil || len(refusals) > 0 {
				t.Fatalf("%s: %v, %v", all[at].model, err, refusals)
			}
			request.Messages = append(request.Messages, answered(reply)...)
		}
	})
}
