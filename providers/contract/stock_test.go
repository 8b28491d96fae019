package contract

import (
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

func TestAStockLangchaingoModel(t *testing.T) {
	each(t, formats[:1], func(t *talk) {
		t.step(mockmodel.Reasoning("Ours.").Call("read", "{}"))
		t.say(assistant(call("shot", "read", "{}")), result("shot", "an image", picture))
		stock, err := openai.New(openai.WithBaseURL(t.server.URL), openai.WithToken(key), openai.WithModel("gpt-4o"))
		if err != nil {
			t.Fatal(err)
		}
		streamed := ""
		t.client, t.request.Stream.Text = stock, func(delta string) { streamed += delta }
		reply := t.step(mockmodel.Text("Looking.").Call("read", `{"path":"a"}`).Call("read", `{"path":"b"}`).Usage(50, 7, 0))
		want(t, "calls", outline(reply), `read{"path":"a"} read{"path":"b"}`)
		want(t, "usage", reply.Usage, wire.Usage{Input: 50, Output: 7})
		want(t, "images", t.sent().Last().Images, 1)

		t.request.Tools = nil
		want(t, "truncated", t.step(mockmodel.Text(" And more.").Pace(2, 0).Truncated()).Truncated, true)
		want(t, "streamed", streamed, "Looking. And more.")
	})
}

func TestNothingIsLostThroughAModelThatWrapsOurs(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.client = struct{ llms.Model }{t.client}
		reply := t.step(mockmodel.Reasoning("Hm.").Call("read", "{}"))
		want(t, "maker", reply.Parts[0].(wire.Reasoning).Maker, t.name+"|"+t.model)
	})
}
