package panels

import (
	"fmt"

	"freegent/app/client"
	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// inputLine is the draft, with its history on disk and its completions.
type inputLine struct {
	composer.Composer
	store *client.Inputs
	// author is the name that messages are sent under.
	author string
	// findingFiles is set while the engine is asked what an @file could be.
	findingFiles bool
	// opening delivers the store, and is nil once that has been taken. Until
	// then, what is sent waits in unstored.
	opening  chan openedStore
	unstored []string
}

type openedStore struct {
	store  *client.Inputs
	stored client.Stored
	err    error
}

// openInputLine returns at once, and reads the history and the draft meanwhile.
func openInputLine(stateDir string, options protocol.Options) *inputLine {
	in := &inputLine{author: options.Participant}
	if stateDir != "" {
		opening := make(chan openedStore, 1)
		in.opening = opening
		go func() {
			store, stored, err := client.OpenInputs(stateDir, options.Workspace)
			opening <- openedStore{store, stored, err}
		}()
	}
	return in
}

// restore takes in the history and the draft, if they have been read or if it may wait for them.
func (in *inputLine) restore(wait bool) error {
	if in.opening == nil || !wait && len(in.opening) == 0 {
		return nil
	}
	opened := <-in.opening
	in.store, in.opening = opened.store, nil
	in.LoadHistory(opened.stored.History)
	if draft := opened.stored.Draft; draft != "" && (!in.Empty() || in.SetText(draft) != nil) {
		in.Remember(draft)
		in.store.Add(draft)
	}
	for _, text := range in.unstored {
		in.store.Add(text)
	}
	return opened.err
}

// release returns what saves the draft and closes the store, which may run on any goroutine.
func (in *inputLine) release() func() error {
	_ = in.restore(true) // there is no one left to warn
	in.store.SaveDraft(in.Draft())
	return in.store.Close
}

func (in *inputLine) perform(act action) bool {
	switch act {
	case actSend:
		return in.Do(composer.Accept)
	case actClose:
		return in.Do(composer.Dismiss)
	case actNextArea:
		return in.Do(composer.Complete)
	}
	return in.Do(composer.Op(act))
}

// take empties the input line into the history, and returns what it held.
func (in *inputLine) take() string {
	text := in.Submit()
	if in.opening != nil {
		in.unstored = append(in.unstored, text)
	}
	in.store.Add(text)
	return text
}

// catchUp stores the draft, and asks for the files that the word at the caret could name.
func (in *inputLine) catchUp(engine *session) {
	if err := in.restore(false); err != nil {
		engine.note(protocol.ItemWarning, err.Error())
	}
	in.store.SaveDraft(in.Draft())
	query, wanted := in.FileQuery()
	if !wanted || in.findingFiles {
		return
	}
	in.findingFiles = true
	engine.now(protocol.Command{Name: protocol.FindFiles, Text: query}, func(reply protocol.Reply, _ error) {
		in.findingFiles = false
		in.OfferFiles(query, reply.Files) // none, if the search failed
	})
}

// draw returns at most height rows. The page's note tells of rows out of sight.
func (in *inputLine) draw(send string, focused bool, width, height int) page {
	prompt := styled(" > ", style.Accent|style.Bold)
	switch {
	case width < 6:
		prompt = nil
	case !focused:
		prompt = styled(" > ", style.Muted)
	}
	view := in.View(width-prompt.Width(), height)
	result := page{caret: &terminal.Point{X: prompt.Width() + view.CaretColumn, Y: view.CaretRow}}
	for _, row := range view.Rows {
		result.rows = append(result.rows, styled(row, style.Plain))
	}
	result.rows = style.Hang(result.rows, prompt, styled(style.Spaces(prompt.Width()), style.Plain))

	last := &result.rows[len(result.rows)-1]
	if offer := label(send, style.Muted); focused && send != "" && last.Width()+offer.Width()+4 <= width {
		*last = style.Spread(*last, offer, width-1)
	}

	if search, ok := in.Search(); ok {
		look := style.Accent
		if search.Failed {
			look = style.Error
		}
		result.note = join(styled("search history: ", style.Muted), label(search.Query, look))
	} else if view.Above > 0 {
		result.note = styled(fmt.Sprintf("↑ %s above", protocol.Count(view.Above, "row")), style.Muted)
	} else if view.Below {
		result.note = styled("↓ the draft goes on", style.Muted)
	}
	return result
}

// menuRows draws the completions, if there are any.
func (in *inputLine) menuRows(width, height int) []style.Line {
	menu, open := in.Menu()
	if !open || height < 2 {
		return nil
	}
	const most = 8
	entries := list[composer.Entry]{items: menu.Entries, marked: menu.Marked}
	names := widest(menu.Entries, 22, func(entry composer.Entry) string { return entry.Label })
	rows := entries.rows(width, min(height-1, most), func(entry composer.Entry) (left, right style.Line) {
		if entry.Help == "" {
			return style.Exact(entry.Label, style.Plain), nil
		}
		return join(column(label(entry.Label, style.Plain), names), label(entry.Help, style.Muted)), nil
	})
	return append([]style.Line{rule(nil, entries.position(), style.Faint, width)}, rows...)
}
