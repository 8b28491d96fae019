package providers

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"charm.land/catwalk/pkg/catwalk"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

func builtIn(id string) *Provider { return (&Directory{Providers: BuiltIn()}).Find(id) }

func TestTheTableAgreesWithTheCatalogue(t *testing.T) {
	// These need a sign-in or a request signature, not just a key.
	unsupported := []string{"azure", "bedrock", "bedrock-europe", "copilot", "vertexai"}
	table := BuiltIn()
	for _, entry := range allEmbedded() {
		at := slices.IndexFunc(table, func(p Provider) bool { return p.Catalogued == string(entry.ID) })
		if at < 0 {
			if !slices.Contains(unsupported, string(entry.ID)) {
				t.Errorf("%s is not in the table", entry.ID)
			}
			continue
		}
		p := &table[at]
		if "$"+p.KeyVariables[0] != entry.APIKey || p.URL != entry.APIEndpoint && entry.APIEndpoint[0] != '$' || (p.API == Anthropic) != (entry.Type == catwalk.TypeAnthropic) {
			t.Errorf("%+v differs from %s at %s", p, entry.APIKey, entry.APIEndpoint)
		}
	}
}

func TestEveryFeaturedModelHasAWindow(t *testing.T) {
	for _, p := range BuiltIn() {
		for _, model := range p.Featured {
			if NewCatalogue("").Facts(Choice{&p, model}).Window == 0 {
				t.Errorf("nothing is known of %s|%s", p.ID, model)
			}
		}
	}
}

func TestCostCountsCachedTokensAtTheirOwnPrice(t *testing.T) {
	usage := wire.Usage{Input: 1_000_000, Cached: 800_000, CacheWritten: 100_000, Output: 100_000}
	for _, test := range []struct {
		provider, model string
		want            float64
	}{
		{"anthropic", "claude-sonnet-4-6", 0.1*3 + 0.8*0.3 + 0.1*3.75 + 0.1*15},
		{"openai", "gpt-5.4", 0.2*2.5 + 0.8*0.25 + 0.1*15},
		{"openai", "o3", 0.2*2 + 0.8*0.5 + 0.1*8},
		{"google", "gemini-3.7-flash", 0.2*0.75 + 0.8*0.075 + 0.1*3.75},
		{"custom", "gpt-5.4", 0},
	} {
		if got := NewCatalogue("").Facts(Choice{builtIn(test.provider), test.model}).Cost(usage); math.Abs(got-test.want) > 1e-9 {
			t.Errorf("%s|%s costs %v, want %v", test.provider, test.model, got, test.want)
		}
	}
}

func TestALiveListIsJoinedWithTheCatalogueAndKept(t *testing.T) {
	server := mockmodel.Start(t).SetModels("gpt-4o", "gpt-next", "text-embedding-3-small").SetWindow(64000)
	folder, p := t.TempDir(), builtIn("openai")
	p.MoveTo(server.URL)
	if err := NewCatalogue(folder).Refresh(context.Background(), p); err != nil {
		t.Fatal(err)
	}
	server.RequireKey("another")

	catalogue, choice := NewCatalogue(folder), Choice{p, "gpt-4o"}
	if err := catalogue.Refresh(context.Background(), p); err == nil {
		t.Error("a refused key is no error")
	}
	if ids, facts := catalogue.IDs(p), catalogue.Facts(choice); !slices.Equal(ids, []string{"gpt-4o", "gpt-next"}) || facts.Window != 64000 || facts.InputPrice != 2.5 {
		t.Errorf("got %q and %+v", ids, facts)
	}
	p.Window = 32000
	if window := catalogue.Facts(choice).Window; window != 32000 {
		t.Errorf("with a setting, the window is %d", window)
	}
	catalogue.LimitWindow(choice, 8000)
	if window := catalogue.Facts(choice).Window; window != 8000 {
		t.Errorf("after an overflow, the window is %d", window)
	}
}

func TestOllamasFirstRequestHasTheModelsOwnWindow(t *testing.T) {
	server, p := mockmodel.Start(t, mockmodel.Text("Hello.")).SetWindow(8192), builtIn("ollama")
	p.MoveTo(server.URL)
	request := wire.Request{Messages: []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "hi")}}
	if _, err := NewCatalogue("").Ask(context.Background(), Choice{p, mockmodel.DefaultModel}, request); err != nil {
		t.Fatal(err)
	}
	if body := string(server.Requests()[0].Body); !strings.Contains(body, `"num_ctx":8192`) {
		t.Errorf("the request is %s", body)
	}
}

func TestRecordsOfVersion1Open(t *testing.T) {
	choice := Choice{&Provider{ID: "lab", URL: "http://lab.example/v1"}, "qwen3"}
	if facts := NewCatalogue("testdata/models").Facts(choice); facts.Window != 32768 || !facts.Reasons || facts.InputPrice != 0.5 {
		t.Errorf("got %+v", facts)
	}
	// The fake clock starts at midnight on the first day of 2000.
	synctest.Test(t, func(t *testing.T) {
		if until := NewHealth("testdata/cool-downs").CoolingUntil(choice); time.Until(until) != time.Hour {
			t.Errorf("the cool-down ends at %v", until)
		}
	})
}

func BenchmarkFactsOfAHostedModel(b *testing.B) {
	catalogue, choice := NewCatalogue(""), Choice{builtIn("openrouter"), "openai/gpt-5.6-sol"}
	for b.Loop() {
		catalogue.Facts(choice)
	}
}
