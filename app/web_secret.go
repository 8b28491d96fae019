package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/app/secrets"
	"freegent/workspace/tools"
)

type secretArguments struct {
	Name, Reason string
	Hosts        []string
	Replace      bool
}

func (t *task) secretTool() tools.Tool {
	tool := tools.Tool{
		Name:        "secret",
		Description: "Ask the user for a key or password, which you never see. In fetch, write {{secret:NAME}}: it is filled in for its hosts only. No name: list the stored ones.",
		Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"reason":{"type":"string"},` +
			`"hosts":{"type":"array","items":{"type":"string"}},"replace":{"type":"boolean"}}}`),
		Subject: tools.SubjectOf("name"),
		Run: tools.WithArguments(func(ctx context.Context, _ tools.Call, args secretArguments) (tools.Result, error) {
			text, err := t.provideSecret(ctx, args)
			return tools.Result{Text: text, Shown: text}, err
		}),
	}
	if !t.options.Interactive {
		tool.Description = "List the user's stored keys, which you never see. In fetch, write {{secret:NAME}}: it is filled in for its hosts only."
		tool.Schema = json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)
	}
	return tool
}

func (t *task) provideSecret(ctx context.Context, args secretArguments) (string, error) {
	stored, err := t.storedSecrets()
	if err != nil {
		return "", err
	}
	if args.Name == "" {
		return listSecrets(stored), nil
	}
	old, exists := secrets.Find(stored, args.Name)
	if !exists && !t.options.Interactive {
		return "", fmt.Errorf("no secret is named %q. %s.\n%s", args.Name, t.howToGetSecret(), listSecrets(stored))
	}
	if len(args.Hosts) == 0 || !t.options.Interactive {
		args.Hosts = old.Hosts
	}
	wanted, err := secrets.Describe(args.Name, args.Hosts)
	if err != nil {
		return "", err
	}
	// More hosts take the value again: only someone who has it may say where it goes.
	covered := !slices.ContainsFunc(wanted.Hosts, func(host string) bool { return !old.Covers(host) })
	if covered && !args.Replace || !t.options.Interactive {
		return "Already stored: " + describeSecret(old), nil
	}
	return t.askForSecret(ctx, wanted, old, args.Reason)
}

func (t *task) askForSecret(ctx context.Context, wanted, old secrets.Stored, reason string) (string, error) {
	// The reason is the model's text, so it comes last, short and on one line.
	detail := "Goes only to: " + strings.Join(wanted.Hosts, ", ")
	keeping := "stored for later sessions"
	if t.family.remote.Load() {
		keeping = "kept for this session only"
	} else if old.Name != "" {
		detail += "\nReplaces the one stored for: " + strings.Join(old.Hosts, ", ")
	}
	if reason = strings.Join(strings.Fields(t.project.masker.Mask(reason)), " "); reason != "" {
		detail += fmt.Sprintf("\nReason given: %.200s", reason)
	}
	text := fmt.Sprintf("The agent asks for %s. It will be %s, and the model never sees it.", wanted.Name, keeping)
	for {
		answer, err := t.desk.Ask(ctx, protocol.Question{Title: "Secret", Parts: []protocol.QuestionPart{{Text: text, Detail: detail, Other: wanted.Name, Secret: true}}})
		if err != nil {
			return "", err
		}
		if len(answer.Parts) == 0 {
			return "The user declined to give " + wanted.Name + ". Go on without it, and do not ask for it in the chat.", nil
		}
		// The store serves all of the machine's sessions, so a client on the network may not change it.
		put, note := t.secretStore().Put, ""
		if t.family.remote.Load() {
			put, note = t.family.secrets.Put, ", in this session only"
		}
		err = put(wanted, answer.Parts[0].Text)
		if errors.Is(err, secrets.ErrValue) {
			text = fmt.Sprintf("Type %s again, as %v.", wanted.Name, err)
			continue
		}
		if err == nil {
			_, err = t.storedSecrets()
		}
		if err != nil {
			return "", err
		}
		return "Stored: " + describeSecret(wanted) + note, nil
	}
}

func describeSecret(secret secrets.Stored) string {
	return fmt.Sprintf("{{secret:%s}} for %s", secret.Name, strings.Join(secret.Hosts, ", "))
}

func listSecrets(stored []secrets.Stored) string {
	if len(stored) == 0 {
		return "No secret is stored."
	}
	var lines []string
	for _, secret := range stored {
		lines = append(lines, describeSecret(secret))
	}
	return strings.Join(lines, "\n")
}
