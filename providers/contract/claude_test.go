package contract

import (
	"testing"

	"github.com/tidwall/gjson"

	"freegent/providers/anthropic"
	"freegent/providers/mockmodel"
)

func TestEachClaudeIsAskedToThinkInItsOwnWay(t *testing.T) {
	const shown = `{"type":"adaptive","display":"summarized"}`
	for _, test := range []struct{ model, effort, thinking, level string }{
		{"claude-haiku-4-5", "", "", ""},
		{"claude-sonnet-4-6", "", "", ""},
		{"claude-sonnet-5", "", shown, ""},
		{"claude-sonnet-5", "off", `{"type":"disabled"}`, ""},
		{"claude-sonnet-5-5", "off", `{"type":"between_tools"}`, ""},
		{"claude-opus-5-5", "off", shown, "low"},
		{"claude-opus-5-5", "high", shown, "high"},
	} {
		each(t, []format{{test.model + " " + test.effort, test.model, "", anthropic.New, anthropic.List}}, func(t *talk) {
			t.request.Effort = test.effort
			t.step(mockmodel.Reasoning("Hm.").Call("read", `{}`))
			before := len(t.server.Requests())
			t.step(mockmodel.Text("Done."))
			want(t, "requests for the second step", len(t.server.Requests())-before, 1)
			want(t, "thinking", gjson.GetBytes(t.sent().Body, "thinking").Raw, test.thinking)
			want(t, "effort", gjson.GetBytes(t.sent().Body, "output_config.effort").Str, test.level)
		})
	}
}

func TestAnUnknownClaudeThatCannotStopThinkingThinksLittle(t *testing.T) {
	each(t, []format{{"anthropic", "claude-next", "", anthropic.New, anthropic.List}}, func(t *talk) {
		t.request.Effort = "off"
		t.server.Add(mockmodel.Status(400, `invalid request: "thinking.type.disabled" is not supported for this model`))
		t.step(mockmodel.Text("Done."))
		want(t, "effort", t.sent().Effort, "low")
	})
}
