package approval

import (
	"context"
	"fmt"

	"freegent/app/protocol"
)

// Weakness is how the sandbox that a system allows falls short of the one chosen.
type Weakness struct {
	// Mode is the --sandbox that accepts it: partial or off.
	Mode string
	// Missing says what does not hold, in whole sentences.
	Missing string
}

// AskEach settles whether each command has to ask under a weaker sandbox. The
// user is asked once, and without a screen the lack of an answer is an error.
func (a *Approver) AskEach(ctx context.Context, weakness Weakness) (bool, error) {
	stored := a.Config.Settings().Sandbox.Weaker
	switch {
	case stored == "allow" && weakness.Mode == "off":
		// The answer may date from when there was a partial one.
		a.Warn(weakness.Missing)
		return false, nil
	case stored != "":
		return stored != "allow", nil
	case a.Desk == nil:
		return true, protocol.Usagef(`%s To go on regardless, pass --sandbox %s, or set weaker = "allow" under [sandbox] in %s`, weakness.Missing, weakness.Mode, a.Config.File)
	}
	answers := []string{"allow", "ask"}
	answer, err := a.Desk.Ask(ctx, protocol.Question{Title: "A weaker sandbox", Parts: []protocol.QuestionPart{{
		Text:     weakness.Missing + " The answer is kept as the setting sandbox.weaker.",
		Options:  []string{"Go on like this", "Ask before each command"},
		Loosens:  []protocol.Loosening{protocol.LoosensSettings},
		Verdicts: []protocol.Verdict{protocol.Always, protocol.No},
	}}})
	choice, _ := chosen(answer)
	if err != nil || choice < 0 {
		return true, err
	}
	if _, err := a.Config.Set("sandbox.weaker", answers[choice]); err != nil {
		a.Warn(fmt.Sprintf("The answer holds for this session only, as it could not be saved: %v", err))
	}
	return answers[choice] == "ask", nil
}
