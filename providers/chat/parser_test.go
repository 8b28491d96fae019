package chat

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tmc/langchaingo/llms"
	"pgregory.net/rapid"

	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

var withRead = wire.Request{Tools: []llms.Tool{{Function: &llms.FunctionDefinition{Name: "read"}}}}

// stream wraps deltas as chunks, and ends them with "stop", as some servers do even after calls.
func stream(deltas ...string) string {
	var text strings.Builder
	for _, delta := range deltas {
		text.WriteString(`data: {"choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]}` + "\n\n")
	}
	return text.String() + `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
}

func callStream(calls ...string) string {
	for i, call := range calls {
		calls[i] = `{"tool_calls":[` + call + `]}`
	}
	return stream(calls...)
}

// parse reads a byte at a time, and spells out what came of it.
func parse(t rapid.TB, stream string) string {
	reply, err := transport.Client{}.Parse(iotest.OneByteReader(strings.NewReader(stream)), newParser("p|m", withRead), func() {})
	if err != nil {
		return "failed: " + err.Error()
	}
	var parts []string
	ids := map[string]bool{"": true}
	for _, part := range reply.Parts {
		switch part := part.(type) {
		case wire.Reasoning:
			parts = append(parts, "("+part.Text+")")
		case llms.TextContent:
			parts = append(parts, part.Text)
		case llms.ToolCall:
			if ids[part.ID] {
				t.Errorf("the id %q is empty or taken", part.ID)
			}
			ids[part.ID], parts = true, append(parts, part.FunctionCall.Name+part.FunctionCall.Arguments)
		}
	}
	return strings.Join(parts, " ")
}

func TestCallsAreRoutedWhateverMarksTheyHave(t *testing.T) {
	const (
		startA, endA = `"function":{"name":"a","arguments":"{\"x\":"}}`, `"function":{"arguments":"1}"}}`
		startB, endB = `"function":{"name":"b","arguments":"{\"y\":"}}`, `"function":{"arguments":"2}"}}`
		wholeA       = `"function":{"name":"a","arguments":"{\"x\":1}"}}`
		wholeB       = `"function":{"name":"b","arguments":"{\"y\":2}"}}`
	)
	for name, deltas := range map[string][]string{
		"interleaved by index":  {`{"index":0,"id":"p",` + startA, `{"index":1,"id":"q",` + startB, `{"index":0,` + endA, `{"index":1,` + endB},
		"interleaved by id":     {`{"id":"p",` + startA, `{"id":"q",` + startB, `{"id":"p",` + endA, `{"id":"q",` + endB},
		"no index":              {`{"id":"p",` + startA, `{` + endA, `{"id":"q",` + startB, `{` + endB},
		"two ids at index 0":    {`{"index":0,"id":"p",` + startA, `{"index":0,` + endA, `{"index":0,"id":"q",` + startB, `{"index":0,` + endB},
		"numeric ids":           {`{"id":1,` + startA, `{"id":2,` + startB, `{"id":1,` + endA, `{"id":2,` + endB},
		"no ids":                {`{"index":0,` + startA, `{"index":1,` + startB, `{"index":0,` + endA, `{"index":1,` + endB},
		"neither":               {`{` + startA, `{` + endA, `{` + wholeB},
		"empty ids at index 0":  {`{"index":0,"id":"",` + wholeA, `{"index":0,"id":null,` + wholeB},
		"one id for both":       {`{"index":0,"id":"p",` + startA, `{"index":1,"id":"p",` + startB, `{"index":0,"id":"p",` + endA, `{"index":1,"id":"p",` + endB},
		"a new id in each":      {`{"index":0,"id":"p",` + startA, `{"index":0,"id":"q",` + endA, `{"index":1,"id":"r",` + wholeB},
		"indexes from 1":        {`{"index":1,"id":"p",` + wholeA, `{"index":7,"id":"q",` + wholeB},
		"both in one chunk":     {`{"id":"p",` + wholeA + `,{"id":"q",` + wholeB},
		"arguments as objects":  {`{"function":{"name":"a","arguments":{"x":1}}}`, `{"function":{"name":"b","arguments":{"y":2}}}`},
		"the name in each":      {`{"index":0,"id":"p",` + startA, `{"index":0,"function":{"name":"a","arguments":"1}"}}`, `{"index":0,"function":{"name":"a"}}`, `{"index":1,` + wholeB},
		"the whole once more":   {`{"index":0,"id":"p",` + startA, `{"index":0,` + endA, `{"index":0,"id":"p",` + wholeA, `{"index":1,"id":"q",` + wholeB},
		"starts with an object": {`{"index":0,"id":"p","function":{"name":"a","arguments":"{}"}}`, `{"index":0,"function":{"arguments":"{\"x\":1}"}}`, `{"index":1,` + wholeB},
		"an empty delta":        {`{"index":0,` + wholeA, `{"index":1,` + wholeB, `{"index":2,"type":"function","function":{"name":"","arguments":""}}`},
	} {
		if got := parse(t, callStream(deltas...)); got != `a{"x":1} b{"y":2}` {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestStreamsAsServersReallySendThem(t *testing.T) {
	hi := stream(`{"content":"Hi"}`)
	half, _, _ := strings.Cut(hi, "\n\n")
	for name, c := range map[string][2]string{
		"comments and no choices": {": ping\n\ndata: {\"choices\":[]}\n\nid: 1\nretry: 5\nevent: message\ndata: keep-alive\n\n" + hi, "Hi"},
		"CRLF and a BOM":          {"\ufeff" + strings.ReplaceAll(hi, "\n", "\r\n"), "Hi"},
		"no blank lines or space": {strings.NewReplacer("\n\n", "\n", "data: ", "data:").Replace(hi), "Hi"},
		"no [DONE], no line end":  {strings.TrimSuffix(hi, "\n\ndata: [DONE]\n\n"), "Hi"},
		"data on several lines":   {strings.ReplaceAll(hi, `"delta":`, "\ndata: \"delta\":"), "Hi"},
		"not streamed":            {"{\n  \"id\": \"x\",\n  \"choices\": [\n    {\"message\": {\"content\": \"Hi\"}, \"finish_reason\": \"stop\"}\n  ]\n}\n", "Hi"},
		"nulls":                   {stream(`{"content":null,"tool_calls":null,"reasoning":null,"reasoning_details":null}`, `{"content":"Hi","refusal":null}`), "Hi"},
		"a null error":            {strings.ReplaceAll(hi, `{"choices"`, `{"error":null,"choices"`), "Hi"},
		"talk of errors":          {stream(`{"content":"{\"error\":1} error"}`), `{"error":1} error`},
		"a refusal":               {stream(`{"refusal":"No."}`), "No."},
		"reasoning_content":       {stream(`{"reasoning_content":"Hm","reasoning":"Hm"}`, `{"content":"\n\nHi"}`), "(Hm) Hi"},
		"reasoning":               {stream(`{"reasoning":"Hm","content":""}`, `{"content":"Hi"}`), "(Hm) Hi"},
		"reasoning_details":       {stream(`{"reasoning_details":[{"type":"reasoning.summary","summary":"Hm"}]}`, `{"content":"Hi"}`), "(Hm) Hi"},
		"think tags":              {stream(`{"content":"<thi"}`, `{"content":"nk>Hm</"}`, `{"content":"think>\n\nHi"}`), "(Hm) Hi"},
		"parts":                   {stream(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]}]}`, `{"content":[{"type":"text","text":"Hi"}]}`), "(Hm) Hi"},
		"a call as text":          {stream(`{"content":"<tool_call>{\"name\":\"read\","}`, `{"content":"\"arguments\":{\"x\":1}}</tool_call>"}`), `read{"x":1}`},
		"[DONE] without a finish": {half + "\n\ndata: [DONE]\n\n", "failed: the stream was cut before the reply was finished"},
		"half an event":           {half[:30] + "\n\n" + hi, "failed: the stream was cut before the reply was finished"},
		"an error in a choice":    {half + "\n\n" + `data: {"choices":[{"error":{"message":"gone"},"finish_reason":"error"}]}`, "failed: gone"},
		"an error field":          {half + "\n\n" + `error: {"code":500,"message":"gone"}`, "failed: gone"},
		"an error event":          {half + "\n\nevent: error\ndata: gone\n\n", "failed: gone"},
		"an error as the finish":  {strings.Replace(hi, `"stop"`, `"error"`, 1), "failed: the server gave up on the reply: error"},
		"a content filter":        {strings.Replace(hi, `"stop"`, `"content_filter"`, 1), "failed: the provider's content filter stopped the reply"},
	} {
		if got := parse(t, c[0]); got != c[1] {
			t.Errorf("%s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestAnyInterleavingOfCallsIsUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		left := rapid.SliceOfN(rapid.SampledFrom([]string{`{}`, `{"a":{"a":{}}}`, `{"text":"{}{}"}`}), 1, 4).Draw(t, "arguments")
		var deltas, wanted []string
		for i, arguments := range left {
			deltas = append(deltas, fmt.Sprintf(`{"index":%d,"id":"id%[1]d","function":{"name":"read"}}`, i))
			wanted = append(wanted, "read"+arguments)
		}
		for strings.Join(left, "") != "" {
			i := rapid.IntRange(0, len(left)-1).Draw(t, "call")
			for left[i] == "" {
				i = (i + 1) % len(left)
			}
			size := rapid.IntRange(1, len(left[i])).Draw(t, "size")
			deltas, left[i] = append(deltas, fmt.Sprintf(`{"index":%d,"function":{"arguments":%q}}`, i, left[i][:size])), left[i][size:]
		}
		if got := parse(t, callStream(deltas...)); got != strings.Join(wanted, " ") {
			t.Fatalf("got %s, want %s", got, wanted)
		}
	})
}
