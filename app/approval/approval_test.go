package approval

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/workspace/policy"
)

// user gives the same answer to each question.
type user struct {
	answer []protocol.AnswerPart
	asked  []protocol.Question
}

func (u *user) Ask(_ context.Context, question protocol.Question) (protocol.Answer, error) {
	u.asked = append(u.asked, question)
	return protocol.Answer{Parts: u.answer}, nil
}

func newApprover(t *testing.T, home string, u *user) (*Approver, *[]string) {
	t.Helper()
	settings, err := config.Load(config.Source{Environment: []string{"HOME=" + home}})
	if err != nil {
		t.Fatal(err)
	}
	var warnings []string
	return &Approver{
		Desk: u, Config: settings, Project: "/shop", Mask: strings.NewReplacer("hunter2", "[masked]").Replace,
		Warn: func(text string) { warnings = append(warnings, text) },
	}, &warnings
}

func TestAnythingButAYesIsANo(t *testing.T) {
	request := policy.Request{Kind: policy.Escalate, Target: "login hunter2", Reason: "to\npublish"}
	for reason, answer := range map[string][][]protocol.AnswerPart{
		"":                   {nil, {{}}, {{Chosen: []int{refuse}}}},
		"the user says: yes": {{{Text: "yes"}}, {{Chosen: []int{once}, Text: "yes"}}},
	} {
		for _, parts := range answer {
			u := &user{answer: parts}
			approver, _ := newApprover(t, t.TempDir(), u)
			if decision, err := approver.Ask(t.Context(), request); err != nil || decision != (policy.Decision{Reason: reason}) {
				t.Errorf("%+v gave %+v, %v", parts, decision, err)
			}
			if denied := approver.TakeDenied(); !slices.Equal(denied, []string{"run outside the sandbox: login [masked]"}) || approver.TakeDenied() != nil {
				t.Errorf("denied: %q", denied)
			}
			if part := u.asked[0].Parts[0]; part.Detail != "login [masked]" || !strings.HasSuffix(part.Text, "to publish") {
				t.Errorf("asked: %+v", part)
			}
		}
	}
}

func TestEachKindOfAnswerIsKept(t *testing.T) {
	const command = "printf '%s\\n' \"a\" <<E\n\x1b[0m\nE"
	home := t.TempDir()
	approver, _ := newApprover(t, home, &user{answer: []protocol.AnswerPart{{Chosen: []int{thisProject}}}})
	for kind, target := range map[policy.Kind]string{policy.Host: "a.test", policy.Port: "5432", policy.Path: "/a b", policy.Command: "make", policy.Escalate: command} {
		if _, err := approver.Ask(t.Context(), policy.Request{Kind: kind, Target: target}); err != nil {
			t.Fatal(err)
		}
	}
	later, _ := newApprover(t, home, nil)
	if got := later.Grants(); !slices.Equal(slices.Concat(got.Hosts, got.Paths, got.Commands, got.Escalate), []string{"a.test", "/a b", "make", command}) || !slices.Equal(got.Ports, []int{5432}) {
		t.Errorf("kept: %+v", got)
	}
}

func TestAYesThatCannotBeSavedHoldsForTheSession(t *testing.T) {
	home := t.TempDir()
	approver, warnings := newApprover(t, home, &user{answer: []protocol.AnswerPart{{Chosen: []int{everywhere}}}})
	if err := os.WriteFile(home+"/.config", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if decision, err := approver.Ask(t.Context(), policy.Request{Kind: policy.Host, Target: "a.test"}); err != nil || !decision.Remember || len(*warnings) != 1 {
		t.Errorf("got %+v, %v, with warnings %q", decision, err, *warnings)
	}
}

func TestAWeakerSandboxIsAskedAboutOnce(t *testing.T) {
	for _, c := range []struct {
		answer    []protocol.AnswerPart
		askEach   bool
		questions int
	}{{[]protocol.AnswerPart{{Chosen: []int{0}}}, false, 1}, {[]protocol.AnswerPart{{Chosen: []int{1}}}, true, 1}, {nil, true, 2}} {
		home, u := t.TempDir(), &user{answer: c.answer}
		for range 2 {
			approver, _ := newApprover(t, home, u)
			if askEach, err := approver.AskEach(t.Context(), Weakness{"partial", "Much is missing."}); askEach != c.askEach || err != nil {
				t.Errorf("%+v gave %v, %v", c.answer, askEach, err)
			}
		}
		if len(u.asked) != c.questions {
			t.Errorf("%+v: asked %d times", c.answer, len(u.asked))
		}
	}
}
