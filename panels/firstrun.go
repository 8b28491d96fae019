package panels

import (
	"strings"

	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
)

// firstRunPage sets up a first model: one on this machine, or a provider with its key.
type firstRunPage struct {
	inert
	session *session

	finding, listing loader
	local, providers []setupChoice
	choices          list[setupChoice]
	// moved is set once the user has moved the marker, which then stays put.
	moved bool
	// listTop is the page's row where the choices begin.
	listTop int

	// key is set while the marked provider's key is being asked for.
	key    *composer.Editor
	saving bool
	err    error
	// saved is set where the page was asked for, and not opened for want of a model.
	saved func(protocol.Reply)
	why   string
}

func (s *screen) openConfigure() {
	w := s.window
	w.configuring = true
	w.present(firstRun, &firstRunPage{session: w.session, why: s.config.Greeting, saved: func(reply protocol.Reply) {
		s.config.Configured(reply.Text)
		w.closePanel()
	}}, panelArea)
}

type setupChoice struct {
	setup protocol.Setup
	note  string
	// hasKey lets the key's field stay empty.
	hasKey bool
}

func (c setupChoice) name() string { return c.setup.Model + c.setup.Provider }

func (p *firstRunPage) refresh() {
	p.listing.load(p.session, protocol.ListProviders, "", func(reply protocol.Reply) {
		p.providers = nil
		for _, provider := range reply.Providers {
			note := "enter a key, or set " + provider.KeyVariable
			if provider.HasKey {
				note = provider.KeyVariable + " is set"
			}
			p.providers = append(p.providers, setupChoice{protocol.Setup{Provider: provider.ID}, note, provider.HasKey})
		}
		p.arrange()
	})
	p.finding.load(p.session, protocol.FindLocalModels, "", func(reply protocol.Reply) {
		p.local = nil
		for _, model := range reply.Models {
			if model.Problem == "" {
				p.local = append(p.local, setupChoice{protocol.Setup{Model: model.Name}, "running on this machine, needs no key", false})
			}
		}
		p.arrange()
	})
}

func (p *firstRunPage) arrange() {
	if !p.moved {
		p.choices = list[setupChoice]{}
	}
	p.choices.replace(append(append([]setupChoice(nil), p.local...), p.providers...), setupChoice.name)
}

func (p *firstRunPage) field() *composer.Editor { return p.key }

func (p *firstRunPage) click(row int) outcome {
	if p.key != nil {
		return ignored
	}
	p.moved = true
	return p.choices.clickOn(row-p.listTop, p)
}

func (p *firstRunPage) perform(act action) outcome {
	choice, ok := p.choices.current()
	switch {
	case p.key != nil && act == actClose:
		p.key, p.err = nil, nil
	case p.key != nil && act != actSend:
		return handledIf(movement(act, 1) != 0)
	case act != actSend:
		result := p.choices.move(act)
		p.moved = p.moved || result == handled
		return result
	case !ok || p.saving:
	case choice.setup.Model != "":
		p.save(choice.setup)
	case p.key == nil:
		p.key, p.err, p.moved = composer.NewEditor(composer.Masked), nil, true
	case !p.key.Empty() || choice.hasKey:
		choice.setup.Key = strings.TrimSpace(p.key.Text())
		p.save(choice.setup)
	}
	return handled
}

// save leaves the page open: the window closes it once the status has a model.
func (p *firstRunPage) save(setup protocol.Setup) {
	p.saving, p.err = true, nil
	p.session.ordered(protocol.Command{Name: protocol.SaveSetup, Setup: &setup}, func(reply protocol.Reply, err error) {
		if p.saving, p.err = false, err; err == nil && p.saved != nil {
			p.saved(reply)
		} else if err == nil {
			p.session.show(reply, nil)
		}
	})
}

func (p *firstRunPage) draw(width, height int) page {
	view := page{title: "Welcome to freegent", hints: []hint{{actUp, "move"}, {actSend, "choose"}, {actClose, "later"}, {actInterrupt, "quit"}}}
	lead, start := "Choose a model to start with. You can change it at any time.", "start freegent with"
	if p.saved != nil {
		view.title, view.hints[2] = "Configure freegent", hint{actClose, "leave as it is"}
		if start = "run freegent configure"; p.session.status.Model != "" {
			lead = "Choose the default model. It is now " + p.session.status.Model + "."
		}
		lead = strings.TrimSpace(p.why + "\n\n" + lead)
	}
	var footer []style.Line
	switch {
	case p.saving:
		footer = paragraph("Saving…", style.Muted, width)
	case p.err != nil:
		footer = paragraph(p.err.Error(), style.Error, width)
	case p.listing.err != nil:
		footer = p.listing.placeholder("", width)
	case p.key != nil:
		footer = paragraph("It is saved in your credentials file, and sent only to this provider.", style.Muted, width)
	case !p.finding.loaded:
		footer = paragraph("Looking for a server on this machine…", style.Muted, width)
	case len(p.local) == 0:
		footer = paragraph("No server was found on this machine. For one elsewhere, "+start+" --api-url URL.", style.Muted, width)
	}

	if choice, _ := p.choices.current(); p.key != nil {
		view.rows = append(paragraph("\nPaste your API key for "+choice.setup.Provider+".", style.Bold, width), nil)
		placeholder := ""
		if choice.hasKey {
			placeholder = "leave it empty to keep the present one"
		}
		view.withField("Key:", p.key, placeholder, width)
		view.hints = []hint{{actSend, "save"}, {actClose, "back"}}
	} else {
		view.rows = append(paragraph("\n"+lead, style.Bold, width), nil)
		p.listTop = len(view.rows)
		names := widest(p.choices.items, width/2, setupChoice.name)
		view.rows = append(view.rows, p.choices.rows(width, height-p.listTop-len(footer)-1, func(choice setupChoice) (left, right style.Line) {
			return join(column(label(choice.name(), style.Plain), names), label(choice.note, style.Muted)), nil
		})...)
		view.note = p.choices.position()
	}
	view.rows = append(append(view.rows, nil), footer...)
	return view.filled(height)
}
