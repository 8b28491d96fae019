package contract

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"freegent/providers/mockmodel"
)

// The suite means something only if the mock refuses a good request that has been spoilt.
func TestTheMockRefusesSpoiltRequests(t *testing.T) {
	type spoiling struct{ pattern, replacement, refusal string }
	everywhere := []spoiling{
		{`^\{`, `{"colour":1,`, "colour"},
		{`"(tool_call_id|tool_use_id|function_call_output","call_id)":"`, `"$1":"x`, "answers no preceding"},
		{`Fix it`, "Fix \xff", "UTF-8"},
	}
	own := map[string][]spoiling{
		"chat": {
			{`"role":"user"`, `"role":"system"`, "at the beginning"},
			{`"arguments":"\{`, `"arguments":"`, "as JSON"},
			{`,\{"role":"tool".*?\}`, ``, "without results"},
			{`"Fix it."`, `""`, "must have content"},
		},
		"responses": {
			{`"encrypted_content":"`, `"encrypted_content":"x`, "could not be verified"},
			{`gpt-5`, `o3`, "could not be verified"},
			{`"id":"msg_\d+",`, ``, "required following item"},
		},
		"anthropic": {
			{`"thinking":"Hm`, `"thinking":"Ah`, "signature"},
			{`haiku`, `sonnet`, "signature"},
			{`\{"type":"thinking".*?\},`, ``, "expected `thinking`"},
			{`Looking\.`, ` `, "non-whitespace"},
			{`"budget_tokens":\d+`, `"budget_tokens":9000`, "less than max_tokens"},
			{`toolu_`, `toolu.`, "must be unique and match"},
		},
		"ollama":     {{`"truncate":false`, `"truncate":true`, "cut silently"}},
		"deepseek":   {{`"reasoning_content":"Hm.",`, ``, "passed back"}},
		"google":     {{`gemini-3-pro`, `gemini-3-flash`, "corrupted"}, {`,"extra_content":.*?\}\}`, ``, "missing a thought_signature"}},
		"groq":       {{`"role":"assistant"`, `"role":"assistant","reasoning_content":"Hm."`, "unsupported"}},
		"mistral":    {{`"(id|tool_call_id)":"`, `"$1":"x`, "length of 9"}},
		"openrouter": {{`"text":"Hm`, `"text":"Ah`, "signature"}},
	}
	each(t, slices.Concat(formats, dialects[1:]), func(t *talk) {
		good := t.fullRequest()
		judge := mockmodel.New().Imitate(t.vendor).Always(mockmodel.Text("Fine."))
		defer judge.Close()
		status, _ := resend(t, judge, t.sent(), good)
		want(t, "the good one", status, http.StatusOK)
		for _, s := range slices.Concat(own[t.name], everywhere) {
			status, answer := resend(t, judge, t.sent(), regexp.MustCompile(s.pattern).ReplaceAll(good, []byte(s.replacement)))
			if status != http.StatusBadRequest || !strings.Contains(answer, s.refusal) {
				t.Errorf("after replacing %s, want %q in %.300s", s.pattern, s.refusal, answer)
			}
		}
	})
}
