package protocol

import "time"

// Question is something that only a person can settle: an approval, a clash
// in a rewind, or the agent's own questions.
type Question struct {
	ID    string         `json:"id"`
	Title string         `json:"title"`
	Parts []QuestionPart `json:"parts"`
	// ByMessage lets a plain message answer it. An approval never does, since
	// the user may have been typing something else when it came up.
	ByMessage bool `json:"byMessage,omitempty"`
	// Expires is zero for a question that waits for as long as it takes.
	Expires time.Time `json:"expires,omitzero"`
}

// QuestionPart is one choice to make.
type QuestionPart struct {
	Text string `json:"text"`
	// Detail is the exact thing asked about, such as a command. A client lets
	// the user see all of it.
	Detail  string   `json:"detail,omitempty"`
	Options []string `json:"options,omitempty"`
	Multi   bool     `json:"multi,omitempty"`
	// Other labels the choice that takes typed text. Empty offers none.
	Other string `json:"other,omitempty"`
	// Secret asks for text alone, in a masked field. A client neither shows nor stores it.
	Secret bool `json:"secret,omitempty"`
	// Loosens says, for each option from the first, what choosing it would loosen.
	Loosens []Loosening `json:"loosens,omitempty"`
	// Verdicts, in an approval, say what each option amounts to.
	Verdicts []Verdict `json:"verdicts,omitempty"`
}

// Verdict lets a client tell an approval's options apart without reading them.
type Verdict string

// The verdicts. Always is any yes that outlasts the one request.
const (
	Once   Verdict = "once"
	Always Verdict = "always"
	No     Verdict = "no"
)

// Loosening marks an answer that not every client may give. Most have none.
type Loosening string

const (
	// LoosensSandbox gives a session access to its machine beyond the sandbox.
	LoosensSandbox Loosening = "sandbox"
	// LoosensSettings is stored, and so holds for other sessions too.
	LoosensSettings Loosening = "settings"
)

// Answer settles a Question. Without Parts it declines them all.
type Answer struct {
	QuestionID string       `json:"questionId"`
	Parts      []AnswerPart `json:"parts,omitempty"`
}

// AnswerPart holds the indexes of the chosen options, and any typed text.
type AnswerPart struct {
	Chosen []int  `json:"chosen,omitempty"`
	Text   string `json:"text,omitempty"`
}
