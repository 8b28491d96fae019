package approval

import (
	"context"
	"fmt"
	"path/filepath"

	"freegent/app/config"
	"freegent/app/protocol"
)

// AskTrust asks about each of the repository's files that waits for trust, and
// reports whether any has been trusted. Without a screen it only warns.
func (a *Approver) AskTrust(ctx context.Context, files []config.RepositoryFile) (trusted bool) {
	for _, file := range files {
		name, effect := ".freegent/config.toml", "It can start programs with your full access."
		if filepath.Base(file.Path) == ".env" {
			name, effect = ".env", "Its keys would be used, so your code would go to the account of whoever owns them."
		}
		if a.Desk == nil {
			a.Warn(fmt.Sprintf("This repository's %s is ignored until you run `freegent trust`.", name))
			continue
		}
		answer, err := a.Desk.Ask(ctx, protocol.Question{Title: "Trust", Parts: []protocol.QuestionPart{{
			Text:   fmt.Sprintf("Trust this repository's %s as it is now? %s", name, effect),
			Detail: file.Shown,
			// No comes first, since this appears unbidden and Enter may be on its way.
			Options:  []string{"No, ignore it", "Yes, trust it"},
			Loosens:  []protocol.Loosening{1: protocol.LoosensSettings},
			Verdicts: []protocol.Verdict{protocol.No, protocol.Always},
		}}})
		if err != nil {
			break
		}
		if choice, _ := chosen(answer); choice != 1 {
			continue
		}
		if err := a.Config.Trust(file); err != nil {
			a.Warn(fmt.Sprintf("%s is still ignored, as the trust could not be saved: %v", name, err))
			continue
		}
		trusted = true
	}
	return trusted
}
