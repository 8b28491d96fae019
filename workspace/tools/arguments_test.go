package tools

import (
	"context"
	"encoding/json"
	"testing"
)

var echo = Tool{
	Name: "echo",
	Schema: json.RawMessage(`{"type":"object","required":["path"],"properties":{"path":{"type":"string"},"n":{"type":"integer"},` +
		`"all":{"type":"boolean"},"needs":{"type":"array","items":{"type":"string"}},"how":{"type":"string","enum":["read","stop"]},"any":{}}}`),
	Run: func(_ context.Context, call Call) (Result, error) { return Result{Text: string(call.Args)}, nil },
}

func TestPlainMeaningsAreTaken(t *testing.T) {
	for given, want := range map[string]string{
		`{"path":"<a>","n":"10","all":"TRUE"}`:        `{"all":true,"n":10,"path":"<a>"}`,
		`{"filePath":7,"n":1e1,"all":0}`:              `{"all":false,"n":10,"path":"7"}`,
		`{"path":"","n":"","all":null,"any":null}`:    `{"any":null,"path":""}`,
		`{"path":"a","needs":8080,"how":"Stop"}`:      `{"how":"stop","needs":["8080"],"path":"a"}`,
		`{"path":"a","needs":"[\"x\", 1]","extra":1}`: `{"extra":1,"needs":["x","1"],"path":"a"}`,
		`{"path":"a","how":"","n":9007199254740993}`:  `{"n":9007199254740993,"path":"a"}`,
		`"{\"path\":\"a\"}"`:                          `{"path":"a"}`,
	} {
		if got := new(Runner).Run(t.Context(), echo, Call{Args: json.RawMessage(given)}); got.Text != want {
			t.Errorf("%s gave %s", given, got.Text)
		}
	}
}

func TestWrongArgumentsShowTheRightShape(t *testing.T) {
	for given, want := range map[string]string{
		``:                           "path is missing",
		`{"path":null}`:              "path is missing",
		`{"path":"a`:                 "not valid JSON",
		`{"path":"a"}{"path":"b"}`:   "more text follows",
		`["a"]`:                      "must be of type object",
		`{"path":"a","n":1.5}`:       "n must be of type integer, not 1.5",
		`{"path":"a","n":"ten"}`:     `n must be of type integer, not "ten"`,
		`{"path":"a","all":"maybe"}`: "all must be of type boolean",
		`{"path":"a","all":[]}`:      "all must be of type boolean",
		`{"path":"a","how":"x"}`:     `how must be one of ["read","stop"]`,
		`{"path":"a","needs":[{}]}`:  "needs[0] must be of type string",
	} {
		result := new(Runner).Run(t.Context(), echo, Call{Args: json.RawMessage(given)})
		if !result.Failed {
			t.Fatalf("%s was taken", given)
		}
		mentions(t, result.Text, want, `call echo again with {"path": string, "all": boolean (optional)`)
	}
}

func TestAPanicFailsOnlyTheCall(t *testing.T) {
	result := new(Runner).Run(t.Context(), Tool{Name: "bad", Run: func(context.Context, Call) (Result, error) { panic("oops") }}, Call{})
	if !result.Failed {
		t.Fatal("it succeeded")
	}
	mentions(t, result.Text, "bad failed", "oops")
}

func FuzzCheckArguments(f *testing.F) {
	f.Add(`{"file":"a","n":"1","needs":"[1]","how":"READ","all":1}`)
	f.Fuzz(func(t *testing.T, given string) {
		checked, err := CheckArguments(echo, json.RawMessage(given))
		if err != nil {
			return
		}
		if again, err := CheckArguments(echo, checked); err != nil || string(again) != string(checked) {
			t.Fatalf("%s became %s: %v", checked, again, err)
		}
	})
}
