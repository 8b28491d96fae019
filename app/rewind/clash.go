package rewind

import (
	"context"
	"errors"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/snapshot"
)

// ErrCanceled is returned when the user calls a restore off.
var ErrCanceled = errors.New("canceled")

func clashingPaths(left []snapshot.Left) (paths []string) {
	for _, l := range left {
		if l.Clash {
			paths = append(paths, l.Path)
		}
	}
	return paths
}

// agree plans a restore, and has any clashes settled.
func (h *History) agree(ctx context.Context, changes []snapshot.Change, options Options) (*snapshot.Plan, error) {
	plan, err := h.store.Plan(changes, func(string) bool { return options.Force })
	if err != nil || options.Ask == nil {
		return plan, err
	}
	clashes := slices.DeleteFunc(plan.Left(), func(l snapshot.Left) bool { return !l.Clash })
	if len(clashes) == 0 {
		return plan, nil
	}
	forced, err := askAbout(ctx, clashes, options)
	if err != nil {
		return nil, err
	}
	// Afresh, since the files may have changed while the question was open.
	return h.store.Plan(changes, func(path string) bool { return forced[path] })
}

// askAbout returns the paths to overwrite. The first choice is the one that loses nothing.
func askAbout(ctx context.Context, clashes []snapshot.Left, options Options) (forced map[string]bool, err error) {
	const keep, overwrite, choose, cancel = "Keep as is, and restore the rest", "Restore anyway (/redo takes it back)", "Choose file by file", "Cancel"
	lines, names := make([]string, len(clashes)), make([]string, len(clashes))
	for i, clash := range clashes {
		lines[i], names[i] = describeLeft(clash), snapshot.Quote(clash.Path)
	}
	ask := func(part protocol.QuestionPart) ([]int, error) {
		answer, err := options.Ask(ctx, protocol.Question{Title: "Restoring would overwrite other changes", Parts: []protocol.QuestionPart{part}})
		if err != nil {
			return nil, err
		}
		if len(answer.Parts) == 0 || slices.ContainsFunc(answer.Parts[0].Chosen, func(i int) bool { return i < 0 || i >= len(part.Options) }) {
			return nil, ErrCanceled
		}
		return answer.Parts[0].Chosen, nil
	}
	choices := []string{keep, overwrite, choose, cancel}
	if len(clashes) == 1 {
		choices = []string{keep, overwrite, cancel}
	}
	chosen, err := ask(protocol.QuestionPart{Text: "What should happen to " + protocol.Count(len(clashes), "file") + "?", Detail: strings.Join(lines, "\n"), Options: choices})
	if err != nil {
		return nil, err
	}
	forced = map[string]bool{}
	switch {
	case len(chosen) == 0 || choices[chosen[0]] == cancel:
		return nil, ErrCanceled
	case choices[chosen[0]] == overwrite:
		for _, clash := range clashes {
			forced[clash.Path] = true
		}
	case choices[chosen[0]] == choose:
		chosen, err = ask(protocol.QuestionPart{Text: "Which files should be restored anyway?", Options: names, Multi: true})
		for _, i := range chosen {
			forced[clashes[i].Path] = true
		}
	}
	return forced, err
}
