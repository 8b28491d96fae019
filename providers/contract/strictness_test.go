package contract

import (
	"io"
	"net/http"
	"regexp"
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
	paths := map[string]string{"responses": "/v1/responses", "anthropic": "/v1/messages", "ollama": "/api/chat"}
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
	each(t, append(formats[:4:4], dialects[1:]...), func(t *talk) {
		good, path := string(t.fullRequest()), paths[t.name]
		if path == "" {
			path = "/v1/chat/completions"
		}
		judge := mockmodel.New().Imitate(t.vendor).Always(mockmodel.Text("Fine."))
		defer judge.Close()
		for _, s := range append(own[t.name], append(everywhere[:3:3], spoiling{"", "", "Fine."})...) {
			body := regexp.MustCompile(s.pattern).ReplaceAllString(good, s.replacement)
			request, _ := http.NewRequest(http.MethodPost, strings.TrimSuffix(judge.URL, "/v1")+path, strings.NewReader(body))
			request.Header = t.sent().Header
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			answer, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if !strings.Contains(string(answer), s.refusal) {
				t.Errorf("after replacing %s, want %q in %.300s", s.pattern, s.refusal, answer)
			}
		}
	})
}
