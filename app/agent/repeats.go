package agent

import (
	"crypto/sha256"
	"fmt"

	"github.com/tmc/langchaingo/llms"
)

const (
	// longestCycle is the longest run of steps that is recognised when it recurs.
	longestCycle = 3
	roundsToWarn = 3
	roundsToEnd  = 5
)

// repeats notices a model that goes round in a circle: the same calls with the
// same results, and nothing new between them. Running the same failing test
// after different edits is not that.
type repeats struct {
	recent [longestCycle][sha256.Size]byte
	// matched counts, for each length of cycle, the latest steps that equal the
	// step that many before them.
	matched [longestCycle]int
}

func (r *repeats) check(calls []llms.ToolCall, results []string, conversation Conversation) error {
	hash := sha256.New()
	for at, call := range calls {
		fmt.Fprintf(hash, "%s\x00%s\x00%s\x00", call.FunctionCall.Name, call.FunctionCall.Arguments, results[at])
	}
	step := [sha256.Size]byte(hash.Sum(nil))
	warn := false
	for at, earlier := range r.recent {
		if r.matched[at]++; earlier != step {
			r.matched[at] = 0
		}
		switch cycle := at + 1; r.matched[at] {
		case cycle * (roundsToEnd - 1):
			return fmt.Errorf("the turn was ended because the model repeated the same %s call %d times with the same result", calls[0].FunctionCall.Name, roundsToEnd)
		case cycle * (roundsToWarn - 1):
			warn = true
		}
	}
	copy(r.recent[1:], r.recent[:])
	r.recent[0] = step
	if warn {
		return conversation.Instruct(fmt.Sprintf("You have repeated the same call %d times with the same result. Try something else, or say what blocks you.", roundsToWarn))
	}
	return nil
}
