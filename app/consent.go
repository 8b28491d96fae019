package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"freegent/app/protocol"
)

// consent is a yes that something beyond the sandbox's reach needs. It is never stored.
type consent struct {
	// act completes "The agent wants to ...", and is what a yes for the session covers.
	act string
	// always labels that yes, and why tells a script's user why it was needed.
	question, detail, always, why string
}

func (t *task) consent(ctx context.Context, c consent) error {
	if _, given := t.family.consents.Load(c.act); given || t.options.Yes {
		return nil
	}
	refusal := "the user refused this call."
	if t.options.Interactive {
		const once, always = 0, 1
		answer, err := t.desk.Ask(ctx, protocol.Question{Title: "Approval", Parts: []protocol.QuestionPart{{
			Text: t.project.masker.Mask(c.question), Detail: t.project.masker.Mask(c.detail),
			Options: []string{"Yes, once", c.always, "No"}, Other: "No, because…",
			Loosens:  []protocol.Loosening{once: protocol.LoosensSandbox, always: protocol.LoosensSandbox},
			Verdicts: []protocol.Verdict{protocol.Once, protocol.Always, protocol.No},
		}}})
		switch {
		case err != nil:
			return err
		case len(answer.Parts) == 0:
		case slices.Contains(answer.Parts[0].Chosen, always):
			t.family.consents.Store(c.act, true)
			return nil
		case slices.Contains(answer.Parts[0].Chosen, once):
			return nil
		case answer.Parts[0].Text != "":
			refusal += " Their reason: " + answer.Parts[0].Text
		}
	} else {
		refusal = "this call needs the user's approval, and nobody is there to give it."
		t.mention(protocol.ItemWarning, fmt.Sprintf("Refused to %s, %s: pass --yes to allow it.", c.act, c.why))
	}
	t.denied.add(c.act)
	return errors.New(refusal)
}
