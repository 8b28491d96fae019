package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"pgregory.net/rapid"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

func FuzzStreams(f *testing.F) {
	for _, seed := range seeds(f) {
		f.Add(uint8(seed.format), seed.body)
	}
	server := newEcho(f)
	f.Fuzz(func(t *testing.T, format uint8, stream string) {
		if err := server.check(t.Context(), int(format), stream); err != nil {
			t.Fatal(err)
		}
	})
}

// Most changes of bytes end at the check for JSON. These leave it valid, and so reach the formats' own parsers.
func TestStreamsWithOddValuesAndEventsOutOfOrder(t *testing.T) {
	streams, server := seeds(t), newEcho(t)
	value := regexp.MustCompile(`":("(?:[^"\\]|\\.)*"|\d+|null|true|false|\[\]|\{\})`)
	odd := []string{`null`, `[]`, `{}`, `[1,{}]`, `{"a":1,"a":2}`, `-1`, `1e99`, `0`, `true`, `""`, `" "`, `"\ud83d"`, "\"\xff\"", `"<think>"`, `"{"`}
	rapid.Check(t, func(t *rapid.T) {
		seed := streams[rapid.IntRange(0, len(streams)-1).Draw(t, "stream")]
		lines := strings.SplitAfter(seed.body, "\n")
		line := rapid.IntRange(0, len(lines)-1)
		for range rapid.IntRange(1, 12).Draw(t, "changes") {
			at := line.Draw(t, "line")
			if found := value.FindAllStringSubmatchIndex(lines[at], -1); found == nil || rapid.IntRange(0, 4).Draw(t, "moves") == 0 {
				lines[at] = lines[line.Draw(t, "from")]
			} else {
				span := rapid.SampledFrom(found).Draw(t, "value")
				lines[at] = lines[at][:span[2]] + rapid.SampledFrom(odd).Draw(t, "odd") + lines[at][span[3]:]
			}
		}
		if err := server.check(t.Context(), seed.format, strings.Join(lines, "")); err != nil {
			t.Fatalf("%v\n%s", err, strings.Join(lines, ""))
		}
	})
}

// seeds are the recordings, and the mock's reply in each format and dialect.
func seeds(t testing.TB) []recording {
	all := recordings(t)
	for i, format := range slices.Concat(formats, dialects) {
		all = append(all, recording{format: i, body: mockStream(t, format)})
	}
	return all
}

// echo answers any request that is JSON with one stream.
type echo struct {
	url    string
	stream atomic.Value
}

func newEcho(t testing.TB) *echo {
	e := &echo{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !json.Valid(body) {
			w.WriteHeader(http.StatusTeapot)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, e.stream.Load().(string))
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

// check holds that any stream is a failure of a known kind, or a reply that can be stored and sent back.
func (e *echo) check(ctx context.Context, choice int, stream string) error {
	all := slices.Concat(formats, dialects)
	format, request, streamed := all[choice%len(all)], opening(), ""
	request.Effort, request.Stream.Text = "high", func(delta string) { streamed += delta }
	request.Stream.Restart = func() { streamed = "" }
	client := format.new(format.endpoint(e.url))
	e.stream.Store(stream)
	reply, err := wire.Generate(ctx, client, request)
	if failure, ok := errors.AsType[*wire.Error](err); ok && !strings.ContainsAny(failure.Message, "\n\x1b") {
		return nil
	} else if err != nil {
		return err
	}
	var said strings.Builder
	ids := map[string]bool{"": true}
	for _, part := range reply.Parts {
		switch part := part.(type) {
		case llms.TextContent:
			said.WriteString(part.Text)
		case wire.Reasoning:
			if part.Opaque != nil && !json.Valid(part.Opaque) {
				return fmt.Errorf("%s cannot be stored", part.Opaque)
			}
		case llms.ToolCall:
			if ids[part.ID] {
				return fmt.Errorf("the id %q is empty or taken", part.ID)
			}
			ids[part.ID] = true
		}
	}
	if streamed != said.String() {
		return fmt.Errorf("streamed %q, but said %q", streamed, said.String())
	}
	request.Messages = append(request.Messages, answered(reply)...)
	_, err = wire.Generate(ctx, client, request)
	return err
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
