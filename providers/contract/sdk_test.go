package contract

import (
	"encoding/json"
	"reflect"
	"testing"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	openaioption "github.com/openai/openai-go/v3/option"
	openaisdk "github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"freegent/providers/mockmodel"
)

// The vendors' SDKs are a second opinion on both the clients and the mock: our
// request must pass through their types unchanged, and they must read the mock's reply.

var fullReply = mockmodel.Reasoning("Hm.").Text("Looking.").Call("read", `{"path":"a.go"}`).Pace(3, 0).Usage(900, 30, 700)

// fullRequest returns a request with every kind of part in it.
func (t *talk) fullRequest() []byte {
	t.request.Effort, t.request.MaxTokens = "high", 9000
	t.step(fullReply)
	t.say(assistant(call("shot", "read", "{}")), result("shot", "Error: too large", picture))
	t.step(fullReply)
	t.server.Add(fullReply)
	return t.sent().Body
}

func (t *talk) wantSameJSON(ours, theirs []byte) {
	t.Helper()
	var a, b any
	if json.Unmarshal(ours, &a) != nil || json.Unmarshal(theirs, &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("we sent\n%s\nand the SDK made of it\n%s", ours, theirs)
	}
}

func TestAnthropicsSDKAgrees(t *testing.T) {
	each(t, []format{formats[2], dialects[0]}, func(t *talk) {
		ours := t.fullRequest()
		var params anthropicsdk.MessageNewParams
		if err := json.Unmarshal(ours, &params); err != nil {
			t.Fatal(err)
		}
		service := anthropicsdk.NewMessageService(anthropicoption.WithBaseURL(t.server.URL[:len(t.server.URL)-len("v1")]), anthropicoption.WithAPIKey(key))
		stream := service.NewStreaming(t.Context(), params)
		defer stream.Close()
		var message anthropicsdk.Message
		for stream.Next() {
			want(t, "accumulating", message.Accumulate(stream.Current()), nil)
		}
		if stream.Err() != nil || len(message.Content) != 3 {
			t.Fatalf("got %s, %v", message.RawJSON(), stream.Err())
		}
		t.wantSameJSON(ours, t.sent().Body)
		want(t, "content", [3]string{message.Content[0].Thinking, message.Content[1].Text, string(message.Content[2].Input)},
			[3]string{"Hm.", "Looking.", `{"path":"a.go"}`})
		want(t, "usage", [2]int64{message.Usage.InputTokens, message.Usage.CacheReadInputTokens}, [2]int64{200, 700})
	})
}

func TestOpenAIsSDKAgrees(t *testing.T) {
	each(t, formats[1:2], func(t *talk) {
		ours := t.fullRequest()
		var params openaisdk.ResponseNewParams
		if err := json.Unmarshal(ours, &params); err != nil {
			t.Fatal(err)
		}
		// The SDK reads every message as the user's kind, which has no id.
		for i, item := range gjson.GetBytes(ours, "input").Array() {
			if item.Get("type").Str == "message" && item.Get("id").Exists() {
				var message openaisdk.ResponseOutputMessageParam
				want(t, "reading a message", json.Unmarshal([]byte(item.Raw), &message), nil)
				params.Input.OfInputItemList[i] = openaisdk.ResponseInputItemUnionParam{OfOutputMessage: &message}
			}
		}
		service := openaisdk.NewResponseService(openaioption.WithBaseURL(t.server.URL), openaioption.WithAPIKey(key))
		stream := service.NewStreaming(t.Context(), params)
		defer stream.Close()
		var response openaisdk.Response
		for stream.Next() {
			response = stream.Current().Response
		}
		if stream.Err() != nil || len(response.Output) != 3 {
			t.Fatalf("got %s, %v", response.RawJSON(), stream.Err())
		}
		t.wantSameJSON(ours, t.sent().Body)
		want(t, "content", [3]string{response.Output[0].Summary[0].Text, response.OutputText(), response.Output[2].AsFunctionCall().Arguments},
			[3]string{"Hm.", "Looking.", `{"path":"a.go"}`})
		want(t, "cached", response.Usage.InputTokensDetails.CachedTokens, 700)
	})
}
