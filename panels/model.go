package panels

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
)

// modelPanel shows a few good models first, and searches them all.
type modelPanel struct {
	inert
	session *session
	search  *composer.Editor
	// searched is the search that rows were made for.
	searched string
	unfolded bool
	rows     list[modelRow]

	known, checked loader
}

// modelRow is a model, or else the row that unfolds the others.
type modelRow struct {
	protocol.ModelInfo
	fold bool
	// unlisted stands for a name that matches nothing, which a server may know even so.
	unlisted bool
}

func newModelPanel(s *session) *modelPanel {
	p := &modelPanel{session: s, search: composer.NewEditor(composer.OneLine)}
	p.arrange()
	p.checked.load(s, protocol.RefreshModels, "", p.use)
	return p
}

func (p *modelPanel) refresh() {
	checking := p.checked.loading
	p.known.load(p.session, protocol.ListModels, "", func(reply protocol.Reply) {
		// The servers' own answer may have come first, and is the newer one.
		if !checking || p.checked.loading || p.checked.err != nil {
			p.use(reply)
		}
	})
}

func (p *modelPanel) use(reply protocol.Reply) {
	p.session.models = reply.Models
	p.arrange()
}

// arrange makes the rows anew, and leaves the marker on its model.
func (p *modelPanel) arrange() {
	inUse, models := p.session.status.Model, slices.Clone(p.session.models)
	if !slices.ContainsFunc(models, func(model protocol.ModelInfo) bool { return model.Name == inUse }) {
		models = append(models, protocol.ModelInfo{Name: inUse})
	}
	// In use, then the rotation in its order, the featured and the others.
	const featured, other, unusable = 1 << 20, 1<<20 + 1, 1<<20 + 2
	rank := func(model protocol.ModelInfo) int {
		switch {
		case model.Name == inUse:
			return 0
		case model.Rotation > 0:
			return model.Rotation
		case model.Problem != "":
			return unusable
		case model.Featured:
			return featured
		}
		return other
	}
	slices.SortStableFunc(models, func(a, b protocol.ModelInfo) int { return cmp.Compare(rank(a), rank(b)) })

	var rows []modelRow
	search, folded := strings.TrimSpace(p.searched), false
	for _, model := range models {
		if search == "" && rank(model) >= other && !folded {
			rows, folded = append(rows, modelRow{fold: true}), true
		}
		if (!folded || p.unfolded) && matches(search, model.Name) {
			rows = append(rows, modelRow{ModelInfo: model})
		}
	}
	if len(rows) == 0 && !strings.Contains(search, " ") {
		rows = append(rows, modelRow{ModelInfo: protocol.ModelInfo{Name: search}, unlisted: true})
	}
	p.rows.replace(rows, func(row modelRow) string { return row.Name })
}

// followSearch starts from the first match whenever the search has changed.
func (p *modelPanel) followSearch() {
	if p.searched != p.search.Text() {
		p.searched, p.rows = p.search.Text(), list[modelRow]{}
		p.arrange()
	}
}

func (p *modelPanel) field() *composer.Editor { return p.search }
func (p *modelPanel) click(row int) outcome   { return p.rows.clickOn(row-1, p) }

func (p *modelPanel) perform(act action) outcome {
	p.followSearch()
	row, ok := p.rows.current()
	switch {
	case act != actSend && act != actSaveDefault:
		return p.rows.move(act)
	case !ok:
		return handled
	case row.fold:
		if p.unfolded = !p.unfolded; p.unfolded {
			p.rows.top = p.rows.marked
		}
		p.arrange()
		return handled
	case act == actSaveDefault:
		row.Name += " --save"
	}
	p.session.run(protocol.Command{Name: "model", Text: row.Name})
	return finished
}

func (p *modelPanel) draw(width, height int) page {
	p.followSearch()
	view := page{title: "Model", hints: append(pickerHints("switch"), hint{actSaveDefault, "make default"})}
	view.withField("Search:", p.search, "type to search all models", width)
	view.rows = append(view.rows, p.rows.rows(width, usual(height)-1, func(row modelRow) (left, right style.Line) {
		view.ticking = view.ticking || time.Now().Before(row.CoolingUntil)
		return p.drawRow(row)
	})...)
	if len(p.rows.items) == 0 {
		view.rows = append(view.rows, styled("   No model matches.", style.Muted))
	}
	switch err := cmp.Or(p.checked.err, p.known.err); {
	case p.checked.loading:
		view.note = styled("checking…", style.Muted)
	case err != nil:
		view.note = label(err.Error(), style.Error).Clip(width - 16)
	}
	view.note = dotted(view.note, p.rows.position())
	return view
}

func (p *modelPanel) drawRow(row modelRow) (left, right style.Line) {
	switch {
	case row.fold:
		sign := "+ "
		if p.unfolded {
			sign = "− "
		}
		usable := 0
		for _, model := range p.session.models {
			if model.Problem == "" {
				usable++
			}
		}
		return styled(fmt.Sprintf("%sAll models (%d)", sign, usable), style.Accent), nil
	case row.unlisted:
		return join(styled("  No model matches. Try ", style.Muted), label(row.Name, style.Plain), styled(" even so", style.Muted)), nil
	}

	left = inUseMark(row.Name == p.session.status.Model)
	if row.Problem != "" {
		return join(left, label(row.Name+"  "+row.Problem, style.Muted)), nil
	}
	left = join(left, label(row.Name, style.Plain))
	if row.Rotation > 0 {
		left = join(left, styled(fmt.Sprint("  rotation ", row.Rotation), style.Accent))
	}
	if time.Now().Before(row.CoolingUntil) {
		left = join(left, styled("  cooling "+countdown(row.CoolingUntil), style.Warning))
	}
	var window, price string
	if row.Window > 0 {
		window = tokens(row.Window)
	}
	if row.InputPrice+row.OutputPrice > 0 {
		price = fmt.Sprintf("$%s in, $%s out", strconv.FormatFloat(row.InputPrice, 'g', 3, 64), strconv.FormatFloat(row.OutputPrice, 'g', 3, 64))
	}
	if window+price == "" {
		return left, nil
	}
	return left, styled(strings.TrimLeft(fmt.Sprintf("%s  %5s", price, window), " "), style.Muted)
}
