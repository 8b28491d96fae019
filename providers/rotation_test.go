package providers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/wire"
)

// world is a rotation whose models fail on cue. Its tests run on a fake clock.
type world struct {
	Rotation
	folder string
	began  time.Time
	// failures are each model's next outcomes. The last one repeats, and nil is an answer.
	failures map[string][]*wire.Error
	// asked has "model@time" for each attempt.
	asked   []string
	notices []string
	waits   int
}

func inWorld(t *testing.T, failures map[string][]*wire.Error, models string, test func(*testing.T, *world)) {
	t.Helper()
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w := &world{folder: folder, began: time.Now(), failures: failures}
		w.Rotation = Rotation{Health: NewHealth(folder), Ask: w.ask, Patience: Unattended, Observer: w}
		for model := range strings.FieldsSeq(models) {
			w.Choices = append(w.Choices, Choice{&Provider{ID: "p" + model, Key: "sk-secret", KeyOrigin: "P_KEY"}, model})
		}
		test(t, w)
	})
}

func (w *world) Notice(text string) { w.notices = append(w.notices, text) }
func (w *world) Turning(Choice)     {}

func (w *world) Waiting(until time.Time, _ string) {
	if !until.IsZero() {
		w.waits++
	}
}

func (w *world) ask(_ context.Context, choice Choice, request wire.Request) (wire.Reply, error) {
	w.asked = append(w.asked, fmt.Sprintf("%s@%v", choice.Model, time.Since(w.began)))
	if outcomes := w.failures[choice.Model]; len(outcomes) > 0 {
		if len(outcomes) > 1 {
			w.failures[choice.Model] = outcomes[1:]
		}
		if failure := outcomes[0]; failure != nil {
			switch failure {
			case cut:
				request.Stream.Text("half")
			case stall:
				time.Sleep(wire.DefaultStall)
			}
			return wire.Reply{}, failure
		}
	}
	request.Stream.Text("whole")
	return wire.Reply{Model: choice.Name(), Parts: []llms.ContentPart{llms.TextContent{Text: "whole"}}}, nil
}

func (w *world) step() error {
	_, err := w.Generate(context.Background(), wire.Request{})
	return err
}

func (w *world) wantAsked(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(w.asked, " "); got != want {
		t.Errorf("asked %s, want %s", got, want)
	}
}

var (
	limited     = &wire.Error{Kind: wire.RateLimit, Message: "slow down"}
	spent       = &wire.Error{Kind: wire.Quota, Message: "no credit"}
	down        = &wire.Error{Kind: wire.Outage, Message: "overloaded"}
	cut         = &wire.Error{Kind: wire.Outage, Message: "cut"}
	stall       = &wire.Error{Kind: wire.Outage, Message: "silent"}
	unreachable = &wire.Error{Kind: wire.Unreachable, Message: "refused"}
	wrongKey    = &wire.Error{Kind: wire.Auth, Message: "bad key"}
	refused     = &wire.Error{Kind: wire.Refused, Message: "no such model"}
	overflow    = &wire.Error{Kind: wire.Overflow, Message: "too long", Window: 8192}
)

func limitedFor(wait time.Duration) *wire.Error {
	return &wire.Error{Kind: wire.RateLimit, Message: "slow down", RetryAfter: wait}
}

type outcomes = map[string][]*wire.Error

func TestOneStep(t *testing.T) {
	for name, test := range map[string]struct {
		models   string
		failures outcomes
		asked    string
		err      string
	}{
		"the named wait is honoured": {"a", outcomes{"a": {limitedFor(40 * time.Minute), nil}}, "a@0s a@40m0s", ""},
		"an unnamed one backs off":   {"a", outcomes{"a": {limited, limited, limited, nil}}, "a@0s a@1s a@3s a@7s", ""},
		"the next model goes on":     {"a b c d", outcomes{"a": {limited}, "b": {spent}, "c": {wrongKey}}, "a@0s b@0s c@0s d@0s", ""},
		"the soonest is waited for":  {"a b", outcomes{"a": {limitedFor(time.Minute)}, "b": {limitedFor(time.Second), nil}}, "a@0s b@0s b@1s", ""},
		"a stall earns another try":  {"a", outcomes{"a": {stall, nil}}, "a@0s a@3m0.25s", ""},
		"a refusing stand-in":        {"a b", outcomes{"a": {limitedFor(time.Minute), nil}, "b": {refused}}, "a@0s b@0s a@1m0s", ""},

		"a wrong key":        {"a", outcomes{"a": {wrongKey}}, "a@0s", "pa|a: bad key (check P_KEY)"},
		"a spent quota":      {"a", outcomes{"a": {spent}}, "a@0s", "pa|a: no credit"},
		"no server":          {"a", outcomes{"a": {unreachable}}, "a@0s a@250ms a@750ms", "pa|a: refused (check the address, and that the server is running)"},
		"a refusal":          {"a b", outcomes{"a": {refused}}, "a@0s", "pa|a: no such model"},
		"a wait of days":     {"a", outcomes{"a": {limitedFor(72 * time.Hour)}}, "a@0s", "pa|a: slow down (it asked us to wait 24h0m: try then, or name a --fallback)"},
		"each cause is told": {"a b", outcomes{"a": {spent}, "b": {wrongKey}}, "a@0s b@0s", "pa|a: no credit; pb|b: bad key (check P_KEY)"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, test.failures, test.models, func(t *testing.T, w *world) {
				if err := w.step(); test.err == "" && err != nil || test.err != "" && fmt.Sprint(err) != test.err {
					t.Errorf("got the error %v, want %q", err, test.err)
				}
				w.wantAsked(t, test.asked)
			})
		})
	}
}

func TestHowLongAFailingModelIsWaitedFor(t *testing.T) {
	for name, test := range map[string]struct {
		outcomes []*wire.Error
		patience Patience
		want     time.Duration
	}{
		"errors from the start":         {[]*wire.Error{down, down}, Unattended, 20 * time.Second},
		"gone after an answer":          {[]*wire.Error{nil, unreachable}, Unattended, 5 * time.Minute},
		"gone, and a person is there":   {[]*wire.Error{nil, unreachable}, Attended, time.Hour},
		"a rate limit that never ends":  {[]*wire.Error{limited}, Unattended, time.Hour},
		"and one that names one moment": {[]*wire.Error{limitedFor(time.Millisecond)}, Brief, 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, outcomes{"a": test.outcomes}, "a", func(t *testing.T, w *world) {
				w.Patience = test.patience
				for w.step() == nil {
				}
				if took := time.Since(w.began); took > test.want || took < test.want*3/4 || len(w.asked) > 150 || len(w.notices) != 1 {
					t.Errorf("gave up after %v and %d attempts, with the notices %q", took, len(w.asked), w.notices)
				}
			})
		})
	}
}

func TestAFailedModelIsLeftAloneThenPreferredAgain(t *testing.T) {
	inWorld(t, outcomes{"a": {limitedFor(time.Minute), nil}}, "a b", func(t *testing.T, w *world) {
		for range 3 {
			if err := w.step(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(40 * time.Second)
		}
		w.wantAsked(t, "a@0s b@0s b@40s a@1m20s")
		if got := strings.Join(w.notices, "\n"); got != "pa|a: slow down. Going on with pb|b." || w.waits > 0 {
			t.Errorf("the notices are %q, with %d countdowns", got, w.waits)
		}
	})
}

func TestACoolDownOutlastsARestartButNotANewKey(t *testing.T) {
	inWorld(t, outcomes{"a": {limitedFor(2 * time.Hour), nil}}, "a", func(t *testing.T, w *world) {
		_ = w.step()
		w.Health = NewHealth(w.folder)
		if err := w.step(); err == nil || !strings.Contains(err.Error(), "still cooling down") {
			t.Errorf("got %v", err)
		}
		files, _ := filepath.Glob(w.folder + "/*")
		if stored, _ := os.ReadFile(files[0]); strings.Contains(files[0]+string(stored), "sk-secret") {
			t.Errorf("the key is in %s", files[0])
		}
		rekeyed := Choice{&Provider{ID: "pa", Key: "sk-other"}, "a"}
		if !w.Health.CoolingUntil(rekeyed).IsZero() {
			t.Error("a new key is cooling down")
		}
		w.Patience = Attended
		if err := w.step(); err != nil || w.waits != 1 {
			t.Errorf("got %v after %d countdowns", err, w.waits)
		}
		w.wantAsked(t, "a@0s a@2h0m0s")
	})
}

func TestAGuessedCoolDownNeverDelaysTheOnlyModel(t *testing.T) {
	inWorld(t, outcomes{"a": {spent, nil}}, "a", func(t *testing.T, w *world) {
		if first, second := w.step(), w.step(); first == nil || second != nil {
			t.Errorf("got %v, then %v", first, second)
		}
		w.wantAsked(t, "a@0s a@0s")
	})
}

func TestAWaitCanBeStopped(t *testing.T) {
	inWorld(t, outcomes{"a": {limitedFor(time.Minute)}}, "a", func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(context.Background())
		time.AfterFunc(time.Second, cancel)
		if _, err := w.Generate(ctx, wire.Request{}); !errors.Is(err, context.Canceled) || time.Since(w.began) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(w.began))
		}
	})
}

func TestABrokenReplyIsWithdrawnAndNotBoughtForever(t *testing.T) {
	inWorld(t, outcomes{"a": {cut, down, nil, cut}}, "a", func(t *testing.T, w *world) {
		shown := ""
		stream := wire.Stream{Text: func(delta string) { shown += delta }, Restart: func() { shown = "" }}
		if _, err := w.Generate(context.Background(), wire.Request{Stream: stream}); err != nil || shown != "whole" {
			t.Errorf("got %q, %v", shown, err)
		}
		if err := w.step(); err == nil || len(w.asked) != 3+maxBrokenReplies {
			t.Errorf("got %v after %q", err, w.asked)
		}
	})
}

func TestAnOverflowGoesStraightToTheCaller(t *testing.T) {
	inWorld(t, outcomes{"a": {overflow}}, "a b", func(t *testing.T, w *world) {
		if failure, ok := errors.AsType[*wire.Error](w.step()); !ok || failure.Kind != wire.Overflow || failure.Window != 8192 {
			t.Errorf("got %+v", failure)
		}
		if w.wantAsked(t, "a@0s"); w.Next() != w.Choices[0] {
			t.Error("the model is cooling down")
		}
	})
}

func TestARequestLargerThanAMinutesAllowanceBecomesAnOverflow(t *testing.T) {
	tooLarge := &wire.Error{Kind: wire.RateLimit, Status: 413, Message: "Request too large on tokens per minute (TPM): Limit 8000, Requested 12000"}
	inWorld(t, outcomes{"a": {tooLarge}}, "a", func(t *testing.T, w *world) {
		if failure, ok := errors.AsType[*wire.Error](w.step()); !ok || failure.Kind != wire.Overflow || failure.Window != 8000 {
			t.Errorf("got %+v", failure)
		}
		w.wantAsked(t, "a@0s a@1s a@3s")
	})
}
