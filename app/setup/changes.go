package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/secrets"
)

// approve returns nil if the user allows what, which completes "Refused to".
func (a *assistant) approve(ctx context.Context, what, detail string) error {
	if a.Options.Yes {
		return nil
	}
	if a.Desk == nil {
		a.Refused(what)
		return errors.New("nothing was changed: it needs the user's approval, and nobody is there to give it. They can pass --yes")
	}
	answer, err := a.Desk.Ask(ctx, protocol.Question{Title: "Approval", Parts: []protocol.QuestionPart{{
		Text: "The assistant wants to " + what + ".", Detail: detail, Options: []string{"Yes", "No"}, Other: "No, because…",
		Loosens: []protocol.Loosening{protocol.LoosensSettings},
	}}})
	switch {
	case err != nil:
		return err
	case len(answer.Parts) > 0 && slices.Contains(answer.Parts[0].Chosen, 0):
		return nil
	case len(answer.Parts) > 0 && answer.Parts[0].Text != "":
		return errors.New("the user refused this change. Their reason: " + answer.Parts[0].Text)
	}
	return errors.New("the user refused this change")
}

func (a *assistant) set(ctx context.Context, args arguments) (string, error) {
	if args.Value == nil {
		return "", errors.New(`give a value, or "" for the default`)
	}
	_ = a.Config.Reload() // The question shows the value that is there now.
	setting, value, err := a.doctor.vet(args.Key, args.value())
	switch {
	case err != nil:
		return "", err
	case setting.Hidden && value != "", secrets.MaskKeyLike(value) != value, strings.Contains(value, "[masked:"):
		return "", fmt.Errorf("%s may hold a secret, which must not pass through you: tell the user to run `freegent config set %[1]s VALUE`", setting.Key)
	}
	old, err := a.Config.Get(setting.Key)
	if err != nil {
		return "", err
	}
	detail := fmt.Sprintf("now:  %s\nthen: %s\n%s.", cmp.Or(old.Value, "not set"), cmp.Or(value, "the default"), setting.Help)
	if err := a.approve(ctx, "change "+setting.Key, detail+caution(setting)); err != nil {
		return "", err
	}
	entry, err := a.Config.Set(setting.Key, args.value())
	return fmt.Sprintf("Saved: %s = %s", entry.Key, cmp.Or(entry.Value, "not set")), err
}

// caution says what is at stake in a setting whose help does not.
func caution(setting config.Declaration) string {
	switch table, _, _ := strings.Cut(setting.Key, "."); table {
	case "providers", "gateway", "channels":
		return "\nThis can change where your keys, code and chats are sent."
	case "mcp":
		return "\nAn MCP server runs outside the sandbox."
	case "sandbox":
		return "\nThis changes what commands may do without asking."
	}
	return ""
}

func (a *assistant) fix(ctx context.Context, _ arguments) (string, error) {
	_ = a.Config.Reload() // The findings have its problems.
	var planned []string
	a.doctor.repairable().Examine(ctx, func(f Finding) {
		if f.Fixable {
			planned = append(planned, f.Text+". "+f.Cure)
		}
	})
	if len(planned) == 0 {
		return "Nothing is fixable.", nil
	}
	if err := a.approve(ctx, "make "+protocol.Count(len(planned), "repair"), strings.Join(planned, "\n")); err != nil {
		return "", err
	}
	done, failed := a.doctor.Fix(ctx)
	for _, failure := range failed {
		done = append(done, "Not repaired: "+failure)
	}
	return strings.Join(done, "\n"), nil
}

func (a *assistant) key(ctx context.Context, args arguments) (string, error) {
	known, err := a.doctor.AnyModels()
	if err != nil {
		return "", err
	}
	provider, err := known.Provider(args.Provider)
	if err != nil {
		return "", err
	}
	if len(provider.KeyVariables) == 0 {
		return "", fmt.Errorf("%s takes no key: set providers.%[1]s.key_env first", provider.ID)
	}
	variable := provider.KeyVariables[0]
	answer, err := a.Desk.Ask(ctx, protocol.Question{Title: "API key", Parts: []protocol.QuestionPart{{
		Text:   fmt.Sprintf("Paste your key for %s. The assistant does not see it.", provider.ID),
		Detail: fmt.Sprintf("It is sent to %s, and saved as %s in %s", provider.URL, variable, a.Config.Folders.CredentialsFile()),
		Other:  "Key", Secret: true,
	}}})
	if err != nil {
		return "", err
	}
	if len(answer.Parts) == 0 || strings.TrimSpace(answer.Parts[0].Text) == "" {
		return "", errors.New("the user gave no key")
	}
	key := strings.TrimSpace(answer.Parts[0].Text)
	if err := known.SaveKey(ctx, provider.ID, key); err != nil {
		return "", errors.New(strings.ReplaceAll(err.Error(), key, "[masked:KEY]"))
	}
	if inForce := a.Config.Key(variable); inForce.Value != key {
		return fmt.Sprintf("The key is saved, but another %s in %s comes before it.", variable, place(inForce)), nil
	}
	return "The key is saved as " + variable + ".", nil
}
