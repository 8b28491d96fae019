package panels

import (
	"freegent/panels/composer"
	"freegent/panels/style"
)

// logSearch is a search of the log, which follows the query as it is typed.
type logSearch struct {
	query *composer.Editor
	// editing is cleared by Enter, after which letters are keys again.
	editing bool
	// searched is the query that the log has, and found whether it matched.
	searched string
	found    bool
}

func (w *window) startSearch() {
	w.endSearch()
	w.search, w.focus = &logSearch{query: composer.NewEditor(composer.OneLine), editing: true}, logArea
}

func (w *window) endSearch() {
	if w.search != nil {
		w.search = nil
		w.log.Search("")
	}
}

func (w *window) followSearch() {
	if s := w.search; s != nil && s.searched != s.query.Text() {
		s.searched = s.query.Text()
		s.found = w.log.Search(s.searched)
	}
}

func (w *window) performInSearch(act action) bool {
	w.followSearch()
	switch editing := w.search.editing; {
	case act == actClose || act == actSend && w.search.searched == "":
		w.endSearch()
	case act == actSend && editing:
		w.search.editing = false
	case act == actFindOlder || act == actSend || act == actUp && editing:
		w.find(true)
	case act == actFindNewer || act == actDown && editing:
		w.find(false)
	default:
		return false
	}
	return true
}

func (w *window) find(older bool) {
	if !w.log.FindNext(older) {
		w.say("No further match", style.Warning)
	}
}

func (s *logSearch) draw(width int) page {
	var view page
	var verdict style.Line
	if s.searched != "" && !s.found {
		verdict = styled("no match ", style.Error)
	}
	view.withField("Search:", s.query, "", width-10)
	view.rows[0] = style.Spread(view.rows[0], verdict, width)
	view.hints = []hint{{actUp, "matches"}, {actSend, "keep"}, {actClose, "end the search"}}
	if !s.editing {
		view.caret = nil
		view.hints = []hint{{actFindOlder, "earlier"}, {actFindNewer, "later"}, {actUp, "scroll"}, {actClose, "end the search"}}
	}
	return view
}
