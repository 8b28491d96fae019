package rewind

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"freegent/app/session"
	"freegent/snapshot"
)

// movedIn lists what the unfinished command brought in from a place that is not captured.
func (h *History) movedIn(change snapshot.Change) []string {
	if h.census.Time.IsZero() { // the process that took it has died
		const clockLag = 20 * time.Millisecond
		h.census.Time = h.unfinished.Time.Add(-clockLag)
	}
	h.census.Transfers = movesFromOutside(h.session.Latest(session.KindReply))
	paths, _ := h.store.MovedIn(change, h.census) // if the state before is damaged, a rewind is going to say so
	return paths
}

// outsideMove finds an mv with an argument that may lead out of the workspace.
var outsideMove = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bmv\s([^;&|\n]*\s)?["']?([/~$]|\.\.)`) })

// movesFromOutside goes by the commands' text, since on disk a move from
// another mount is the same as cp -p or tar x, which a rewind must just undo.
func movesFromOutside(reply *session.Entry) bool {
	return reply != nil && reply.Reply != nil && slices.ContainsFunc(reply.Reply.Parts, func(part session.Part) bool {
		var call struct{ Command string }
		return part.Tool != "" && strings.Contains(part.Text, "mv") && json.Unmarshal([]byte(part.Text), &call) == nil && outsideMove().MatchString(call.Command)
	})
}
