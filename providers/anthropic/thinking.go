package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

const leastBudget = 1024

type thinking struct {
	Type         string `json:"type"`
	Display      string `json:"display,omitzero"`
	BudgetTokens int    `json:"budget_tokens,omitzero"`
}

// keepsake is the Opaque of this format's reasoning.
type keepsake struct {
	Signature string `json:"signature,omitempty"`
	// Redacted is the data of a redacted_thinking block.
	Redacted string `json:"redacted,omitempty"`
	// Prefix is the checksum of the conversation that the block followed.
	Prefix uint32 `json:"prefix"`
}

// replay says which of the model's own thinking goes back to it.
type replay int

const (
	replayNone replay = iota
	replayAll
	// replayBound leaves out the blocks before which the conversation has since
	// changed, as by a compaction. Newer models refuse a request that has one.
	replayBound
)

func (r replay) block(reasoning wire.Reasoning, prefix uint32) (_ block, goesBack bool) {
	var kept keepsake
	if r == replayNone || json.Unmarshal(reasoning.Opaque, &kept) != nil || r == replayBound && kept.Prefix != prefix {
		return block{}, false
	}
	if kept.Redacted != "" {
		return block{Type: "redacted_thinking", Data: kept.Redacted}, true
	}
	return block{Type: "thinking", Thinking: &reasoning.Text, Signature: &kept.Signature}, true
}

func (b *body) setThinking(endpoint wire.Endpoint, effort string, past history.History, quirks transport.Quirks) replay {
	adaptive := isAdaptive(endpoint.Model) != quirks.Has(otherThinking)
	if effort == "off" && quirks.Has(alwaysThinks) {
		effort = "low"
	}
	switch {
	case effort == "" && adaptive && thinksUnasked(endpoint.Model) && !quirks.Has(noEffort):
		// Left to itself it hides its thinking, and with it what it says between calls.
		b.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		return replayBound
	case effort == "" || quirks.Has(noEffort):
		// The server decides, and any thinking in the history shows that it thinks.
		if adaptive {
			return replayBound
		}
		if !strings.Contains(endpoint.Model, "claude") {
			return replayAll
		}
	case effort == "off" && quirks.Has(betweenTools):
		b.Thinking = thinking{Type: "between_tools"}
		return replayBound
	case effort == "off" || quirks.Has(unopenedTurn):
		b.Thinking = thinking{Type: "disabled"}
	case adaptive:
		b.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		b.OutputConfig = map[string]string{"effort": endpoint.Level(effort)}
		return replayBound
	default:
		budget := min(map[string]int{"low": 2048, "medium": 8192, "high": 24576}[effort], b.MaxTokens*3/4)
		if budget >= leastBudget && opensWithThinking(past.Messages) {
			b.Thinking = thinking{Type: "enabled", BudgetTokens: budget}
			return replayAll
		}
	}
	return replayNone
}

// isAdaptive reports whether a model chooses how long to think. Those up to
// Claude 4.5, and other vendors' behind this API, are given a budget.
func isAdaptive(model string) bool {
	older := []string{"claude-3", "-4-0", "-4-1", "-4-2025", "-4-5", "-4.1", "-4.5"}
	return strings.Contains(model, "claude") && !slices.ContainsFunc(older, func(mark string) bool { return strings.Contains(model, mark) })
}

// thinksUnasked reports whether a model thinks by default, as those from Claude 5 on do.
func thinksUnasked(model string) bool {
	return isAdaptive(model) && !strings.Contains(model, "-4-") && !strings.Contains(model, "-4.")
}

// opensWithThinking reports whether the turn can go on with a budget: it is
// new, or this model's thinking opened it. A turn taken over midway cannot.
func opensWithThinking(messages []history.Message) bool {
	opens, inTurn := true, false
	for _, message := range messages {
		if !message.Assistant {
			continue
		}
		if !inTurn {
			reasoning, ok := message.Parts[0].(wire.Reasoning)
			opens = ok && len(reasoning.Opaque) > 0
		}
		inTurn = len(message.Results) > 0
	}
	return opens || !inTurn
}
