package headless

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/app/protocol"
	"freegent/providers/wire"
)

// progress says on standard error what a script's user should know meanwhile.
type progress struct {
	say          func(string)
	said         []string
	waitingUntil time.Time
}

func (p *progress) once(line string) {
	if !slices.Contains(p.said, line) {
		p.said = append(p.said, line)
		p.say(line)
	}
}

func (p *progress) report(event protocol.Event, verbose bool) {
	if event.Status != nil {
		p.reportStatus(event.Status)
	}
	if event.Item != nil {
		p.reportItem(*event.Item, verbose)
	}
	for _, item := range event.Items {
		// A reset also holds all that earlier turns have stored.
		if item.Passing {
			p.reportItem(item, verbose)
		}
	}
}

func (p *progress) reportStatus(status *protocol.Status) {
	if until := status.WaitingUntil; !until.IsZero() && !until.Equal(p.waitingUntil) {
		p.waitingUntil = until
		// The quick retries of a broken connection would only bury the error that follows them.
		if wait := time.Until(until).Round(time.Second); wait > time.Second || strings.Contains(status.Activity, string(wire.RateLimit)) {
			p.say(fmt.Sprintf("%s: asking again in %v", status.Activity, max(time.Second, wait)))
		}
	}
	if question := status.Question; question != nil && len(question.Parts) > 0 {
		p.once("waiting for an answer on the session's screen: " + question.Parts[0].Text)
	}
}

func (p *progress) reportItem(item protocol.Item, verbose bool) {
	switch {
	// The error that ends a turn is stored, and is reported with the result.
	case item.Kind == protocol.ItemWarning, item.Kind == protocol.ItemError && item.Passing:
		p.say(item.Text)
	case !verbose:
	case item.Kind == protocol.ItemNotice:
		p.say(item.Text)
	case item.Tool != nil && item.Live:
		p.say(item.Tool.Name + " " + item.Tool.Subject)
	case item.Tool != nil:
		p.say(describeResult(item))
	}
}

func describeResult(item protocol.Item) string {
	card, end := item.Tool, "done"
	if card.ExitCode != nil {
		end = fmt.Sprintf("exit status %d", *card.ExitCode)
	} else if card.Failed {
		end = "failed"
	}
	lines := fmt.Sprintf("%s: %s, %d ms", card.Name, end, card.Millis)
	if output := strings.Trim(item.Text+"\n"+card.Diff, "\n"); output != "" {
		lines += "\n    " + strings.ReplaceAll(output, "\n", "\n    ")
	}
	return lines
}
