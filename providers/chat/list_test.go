package chat

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"freegent/providers/wire"
)

func TestListingsOfEachKindOfServer(t *testing.T) {
	for name, c := range map[string]struct {
		pages map[string]string
		want  wire.Listed
	}{
		"llama.cpp": {map[string]string{
			"/v1/models": `{"data":[{"id":"m","owned_by":"llamacpp","meta":{"n_ctx_train":8192}}]}`,
			"/props":     `{"default_generation_settings":{"n_ctx":2048},"modalities":{"vision":false}}`,
		}, wire.Listed{ID: "m", Window: 2048, TextOnly: true}},
		"LM Studio": {map[string]string{
			"/v1/models":     `{"data":[{"id":"m","owned_by":"organization_owner"},{"id":"e"}]}`,
			"/api/v0/models": `{"data":[{"id":"m","type":"vlm","max_context_length":131072,"loaded_context_length":4096},{"id":"e","type":"embeddings"}]}`,
		}, wire.Listed{ID: "m", Window: 4096}},
		"OpenRouter": {map[string]string{"/v1/models": `{"data":[{"id":"a/m","name":"M","context_length":9000,"top_provider":{"max_completion_tokens":500},
			"architecture":{"input_modalities":["text"]},"supported_parameters":["reasoning"],"pricing":{"prompt":"0.000002","completion":"-1"}}]}`,
		}, wire.Listed{ID: "a/m", Name: "M", Window: 9000, MaxOutput: 500, Reasons: true, TextOnly: true, InputPrice: 2}},
		"Gemini":      {map[string]string{"/v1/models": `{"data":[{"id":"models/m","owned_by":"google"}]}`}, wire.Listed{ID: "m"}},
		"a bare list": {map[string]string{"/v1/models": `[{"id":"m","context_window":700}]`}, wire.Listed{ID: "m", Window: 700}},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, c.pages[r.URL.Path]) }))
		got, err := List(t.Context(), wire.Endpoint{URL: server.URL + "/v1/chat/completions"})
		server.Close()
		if err != nil || !slices.Equal(got, []wire.Listed{c.want}) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
