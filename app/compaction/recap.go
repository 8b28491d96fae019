package compaction

import (
	"slices"
	"strings"

	"freegent/app/session"
)

// recap is the message that stands for the dropped history. All but its summary
// is taken from the journal each time, so that it does not fade from one
// compaction to the next.
type recap struct {
	first, current string
	// between holds the user's other messages, which is where their rules are.
	between []string
	plan    string
	files   []string
	summary string
	latest  []string
}

// recall fills in what is quoted from the entries of branch before shownFrom,
// or from all if that is zero. It uses little more than half of room at most.
func (r *recap) recall(branch []*session.Entry, shownFrom, room int) {
	var requests []string
	current, shown := -1, false
	changed := map[string]bool{}
	for _, entry := range branch {
		shown = shown || entry.ID == shownFrom
		switch {
		case shown && entry.StartsTurn():
			current = -1
		case shown:
		case entry.Kind == session.KindUser:
			if entry.StartsTurn() {
				current = len(requests)
			}
			requests = append(requests, entry.Message.Text)
		case entry.Kind == session.KindResult && entry.Result.Card.Diff != "" && !changed[entry.Result.Card.Subject]:
			changed[entry.Result.Card.Subject] = true
			r.files = append(r.files, entry.Result.Card.Subject)
		}
	}
	r.plan = clip(r.plan, min(room/12, 2000))
	r.files = newest(r.files, room, min(room/40, 1000))
	if len(requests) == 0 {
		return
	}
	if r.first = clip(requests[0], min(room/10, 4000)); current == 0 {
		r.first = clip(requests[0], room/3)
	} else if current > 0 {
		r.current = clip(requests[current], room/4)
		requests = slices.Delete(requests, current, current+1)
	}
	// Short messages are cheap, and as likely to hold a rule as long ones.
	budget := min(room/10, 2000)
	for _, request := range newest(requests[1:], 100, budget) {
		r.between = append(r.between, clip(request, 100))
	}
}

func (r *recap) String() string {
	var text strings.Builder
	text.WriteString("The conversation so far was shortened to fit the context window.")
	for _, section := range [][2]string{
		{"The user's first request", r.first},
		{"Other messages of the user's", strings.Join(r.between, "\n--\n")},
		{"The user's latest request", r.current},
		{"The plan", r.plan},
		{"Files changed", strings.Join(r.files, ", ")},
		{"Summary", r.summary},
		{"What came last, too large to show whole", strings.Join(r.latest, "\n")},
	} {
		if section[1] != "" {
			text.WriteString("\n\n## " + section[0] + "\n" + section[1])
		}
	}
	text.WriteString("\n\nGo on from here, without redoing finished work.")
	return text.String()
}
