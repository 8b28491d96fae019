package panels

import (
	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/panels/transcript"
)

// preview is a file or a diff that a panel has asked for.
type preview struct {
	loader loader
	// log is nil while there is nothing to show.
	log     *transcript.Log
	content string
	height  int
}

// fetch asks for the content, and keeps the place if that has not changed.
func (p *preview) fetch(s *session, command, subject string) {
	p.loader.load(s, command, subject, func(reply protocol.Reply) {
		switch content := reply.Diff + reply.Text; {
		case content == p.content:
		case reply.Diff != "":
			p.log, p.content = transcript.NewDiff(reply.Diff), content
		default:
			p.log, p.content = transcript.NewFile(subject, reply.Text), content
		}
	})
}

func (p *preview) scroll(act action) outcome {
	if p.log == nil {
		return handledIf(movement(act, p.height) != 0)
	}
	return handledIf(scrollLog(p.log, act, p.height))
}

func (p *preview) rows(width, height int, none string) []style.Line {
	if p.height = height; height <= 0 {
		return nil
	}
	if p.log == nil || p.loader.err != nil {
		return p.loader.placeholder(none, width)
	}
	return append([]style.Line(nil), p.log.Rows(width, height)...)
}
