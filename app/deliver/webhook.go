package deliver

import (
	"context"
	"strings"
)

const webhookName = "webhook"

// webhook needs neither a token nor a recipient, and gets each reply whole.
func webhook() service {
	return service{name: webhookName, parse: parseWebhook, send: sendWebhook}
}

func parseWebhook(text string) (Target, bool) {
	id, group := strings.CutPrefix(text, "group:")
	return Target{ID: id, Group: group}, true
}

func sendWebhook(ctx context.Context, r *Route, part message) (string, error) {
	return r.post(ctx, request{authorization: "Bearer", read: readWebhook, body: map[string]string{
		"text": part.text, "to": r.target.ID, "sessionId": part.from.SessionID, "sessionKey": part.from.SessionKey,
	}})
}

func readWebhook(answer response) (string, *refusal) {
	body := struct{ OK bool }{OK: true}
	if answer.decode(&body); answer.ok() && body.OK {
		return "", nil
	}
	return "", &refusal{text: string(answer.body)}
}
