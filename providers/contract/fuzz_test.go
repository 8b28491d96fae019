package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

// Whatever a server sends is a failure of a known kind, or a reply that can be stored and sent back.
func FuzzStreams(f *testing.F) {
	for _, r := range recordings(f) {
		f.Add(uint8(r.format), r.body)
	}
	all := slices.Concat(formats, dialects)
	for i, format := range all {
		f.Add(uint8(i), mockStream(f, format))
	}
	var stream atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !json.Valid(body) {
			w.WriteHeader(http.StatusTeapot)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, stream.Load().(string))
	}))
	f.Cleanup(server.Close)

	f.Fuzz(func(t *testing.T, choice uint8, sent string) {
		format, request := all[int(choice)%len(all)], opening()
		client, streamed := format.new(format.endpoint(server.URL)), ""
		request.Effort, request.Stream.Text = "high", func(delta string) { streamed += delta }
		stream.Store(sent)
		reply, err := wire.Generate(t.Context(), client, request)
		if err != nil {
			if failure, ok := errors.AsType[*wire.Error](err); !ok || strings.ContainsAny(failure.Message, "\n\x1b") {
				t.Fatalf("got %#v", err)
			}
			return
		}
		said, ids := "", map[string]bool{"": true}
		for _, part := range reply.Parts {
			switch part := part.(type) {
			case llms.TextContent:
				said += part.Text
			case wire.Reasoning:
				want(t, "can be stored", part.Opaque == nil || json.Valid(part.Opaque), true)
			case llms.ToolCall:
				want(t, "id is empty or taken", ids[part.ID], false)
				ids[part.ID] = true
			}
		}
		want(t, "streamed", streamed, said)
		request.Messages = append(request.Messages, answered(reply)...)
		if _, err := wire.Generate(t.Context(), client, request); err != nil {
			t.Fatalf("sending it back: %v", err)
		}
	})
}

// mockStream returns the bytes of the mock's reply in a format.
func mockStream(t testing.TB, f format) string {
	server := mockmodel.Start(t).Imitate(f.vendor).Always(fullReply.Pace(20, 0).Call("read", "{}"))
	if _, err := wire.Generate(t.Context(), f.new(f.endpoint(server.URL)), opening()); err != nil {
		t.Fatal(err)
	}
	_, stream := resend(t, server, server.Requests()[0], server.Requests()[0].Body)
	return stream
}

// resend makes a request again, with this body.
func resend(t testing.TB, server *mockmodel.Server, sent mockmodel.Request, body []byte) (status int, answer string) {
	paths := map[string]string{"chat": "/v1/chat/completions", "responses": "/v1/responses", "anthropic": "/v1/messages", "ollama": "/api/chat"}
	request, _ := http.NewRequest(http.MethodPost, strings.TrimSuffix(server.URL, "/v1")+paths[sent.Format], bytes.NewReader(body))
	request.Header = sent.Header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}
