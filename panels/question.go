package panels

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
)

// questionPrompt walks through the parts of a question, or of an approval.
type questionPrompt struct {
	inert
	session  *session
	question *protocol.Question
	// folded is set while the user has put the prompt aside.
	folded bool
	// seen is when the prompt was first drawn: no key answers it before.
	seen time.Time
	// held is a digit that approves at heldUntil, unless it turns out to begin a draft.
	held      string
	heldUntil time.Time
	// aimed is set once the user has put the marker somewhere. An approval has
	// none before that, so that no stray Enter can grant it.
	aimed bool
	// sent is set while the answer is on its way.
	sent bool

	answers []protocol.AnswerPart
	// The options of the present part, then Other and Skip if it has them.
	choices list[string]
	ticked  []int
	// other is set while the answer is being typed.
	other *composer.Editor

	// text is the part with its detail, wrapped to textWidth.
	text      []style.Line
	textWidth int
	pager     pager
	// choiceAt gives the choice on each of the page's rows, or -1.
	choiceAt []int
}

func newQuestionPrompt(s *session, question *protocol.Question) *questionPrompt {
	p := &questionPrompt{session: s, question: question}
	p.startPart()
	return p
}

func (p *questionPrompt) part() protocol.QuestionPart {
	if len(p.question.Parts) == 0 {
		return protocol.QuestionPart{}
	}
	return p.question.Parts[min(len(p.answers), len(p.question.Parts)-1)]
}

func (p *questionPrompt) startPart() {
	part := p.part()
	choices := slices.Clone(part.Options)
	if part.Other != "" {
		choices = append(choices, part.Other)
	}
	// An approval has its own way to say no.
	if p.question.ByMessage || len(choices) == 0 {
		choices = append(choices, "Skip")
	}
	p.choices = list[string]{items: choices}
	p.ticked, p.other, p.text, p.pager = nil, nil, nil, pager{}
	p.aimed = p.question.ByMessage || len(part.Options) == 0
	if part.Secret {
		p.other = composer.NewEditor(composer.Masked)
	}
}

func (p *questionPrompt) isSkip(choice int) bool {
	return choice > len(p.part().Options) || choice == len(p.part().Options) && p.part().Other == ""
}

func (p *questionPrompt) field() *composer.Editor { return p.other }

func (p *questionPrompt) typed(text string) outcome {
	number, err := strconv.Atoi(text)
	switch {
	case p.other != nil:
		return ignored
	case text == " " && p.part().Multi && p.choices.marked < len(p.part().Options):
		p.tick()
	case err != nil || number < 1 || number > len(p.choices.items):
		return ignored
	case !p.question.ByMessage && number <= len(p.part().Options) && !p.part().Multi:
		p.choices.marked, p.held, p.heldUntil = number-1, text, time.Now().Add(nextKeyWithin)
		p.aimed = !p.seen.IsZero() && time.Since(p.seen) >= timeToRead
	default:
		p.pick(number - 1)
	}
	return handled
}

// A digit at an approval may be the start of a message, such as "4 more tests".
// The next key, or none, tells which. Enter confirms it, unless it came sooner
// than anyone can read.
const timeToRead, nextKeyWithin = 2 * time.Second, 500 * time.Millisecond

// release takes back a digit that is held, and returns it.
func (p *questionPrompt) release() (digit string) {
	if digit, p.held = p.held, ""; digit != "" {
		p.choices.marked, p.aimed = 0, false
	}
	return digit
}

// actOnHeld acts on a digit that no key has followed.
func (p *questionPrompt) actOnHeld() {
	if p.held != "" && !time.Now().Before(p.heldUntil) {
		p.held = ""
		p.pick(p.choices.marked)
	}
}

func (p *questionPrompt) click(row int) outcome {
	switch {
	case p.other != nil || row < 0 || row >= len(p.choiceAt) || p.choiceAt[row] < 0:
		return ignored
	case p.choiceAt[row] == p.choices.marked && p.aimed || p.part().Multi:
		p.pick(p.choiceAt[row])
	default:
		p.choices.marked, p.aimed = p.choiceAt[row], true
	}
	return handled
}

// pick ticks an option where several may be chosen, and else chooses it.
func (p *questionPrompt) pick(choice int) {
	if p.choices.marked, p.aimed = choice, true; p.part().Multi && choice < len(p.part().Options) {
		p.tick()
	} else {
		p.choose()
	}
}

func (p *questionPrompt) tick() {
	if at, found := slices.BinarySearch(p.ticked, p.choices.marked); found {
		p.ticked = slices.Delete(p.ticked, at, at+1)
	} else {
		p.ticked = slices.Insert(p.ticked, at, p.choices.marked)
	}
}

func (p *questionPrompt) perform(act action) outcome {
	switch {
	case act == actClose && p.part().Secret:
		p.startPart() // nothing is kept while it is put aside
		return ignored
	case act == actClose && p.other != nil:
		p.other = nil
	case act == actSend && !p.aimed:
	case (act == actUp || act == actDown) && !p.aimed:
		p.aimed = true
	case act == actSend:
		p.choose()
	case act == actLeft && p.other == nil && len(p.answers) > 0 && !p.sent:
		p.answers = p.answers[:len(p.answers)-1]
		p.startPart()
	case act == actPageUp || act == actPageDown || act == actWheelUp || act == actWheelDown:
		if p.pager.length <= p.pager.height {
			return ignored
		}
		return p.pager.move(act)
	case p.other == nil:
		return p.choices.move(act)
	default:
		return ignored
	}
	return handled
}

func (p *questionPrompt) choose() {
	answer := protocol.AnswerPart{Chosen: p.ticked}
	switch marked := p.choices.marked; {
	case p.sent || p.seen.IsZero():
		return
	case p.isSkip(marked) || p.part().Secret && p.other.Empty():
		p.send(nil)
		return
	case marked < len(p.part().Options):
		if len(p.ticked) == 0 {
			answer.Chosen = []int{marked}
		}
	case p.other == nil:
		p.other = composer.NewEditor(composer.OneLine)
		return
	default:
		if answer.Text = strings.TrimSpace(p.other.Text()); answer.Text == "" {
			return
		}
	}
	if p.answers = append(p.answers, answer); len(p.answers) < len(p.question.Parts) {
		p.startPart()
	} else {
		p.send(p.answers)
	}
}

func (p *questionPrompt) send(parts []protocol.AnswerPart) {
	p.sent = true
	answer := &protocol.Answer{QuestionID: p.question.ID, Parts: parts}
	p.session.now(protocol.Command{Name: protocol.SendAnswer, Answer: answer}, func(reply protocol.Reply, err error) {
		if err != nil {
			p.sent, p.answers = false, nil
			p.startPart()
		}
		p.session.show(reply, err)
	})
}

// note gives the place among the parts, and the time left.
func (p *questionPrompt) note() style.Line {
	var place, left string
	if parts := len(p.question.Parts); parts > 1 {
		place = fmt.Sprintf("%d of %d", min(len(p.answers)+1, parts), parts)
	}
	if !p.question.Expires.IsZero() {
		left = countdown(p.question.Expires) + " left"
	}
	return dotted(styled(place, style.Muted), styled(left, style.Muted))
}
