package ollama

import (
	"testing"

	"github.com/tidwall/gjson"

	"freegent/providers/wire"
)

func TestTheWindowToAskFor(t *testing.T) {
	const large = `"model_info":{"general.architecture":"qwen3.5","qwen3.5.context_length":262144}`
	for details, want := range map[string]wire.Listed{
		`{` + large + `,"capabilities":["completion","thinking"]}`:       {ID: "m", Window: DefaultWindow, Reasons: true, TextOnly: true},
		`{` + large + `,"parameters":"stop   \"x\"\nnum_ctx   65536\n"}`: {ID: "m", Window: 65536},
		`{` + large + `,"parameters":"num_ctx   999999"}`:                {ID: "m", Window: 262144},
		`{"capabilities":["embedding"]}`:                                 {},
		``:                                                               {ID: "m", Window: DefaultWindow},
	} {
		if got := listed("m", gjson.Parse(details)); got != want {
			t.Errorf("%s: got %+v", details, got)
		}
	}
}
