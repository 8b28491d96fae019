package deliver

import (
	"context"
	"strings"
)

func slack() service {
	return service{
		name: "slack", url: "https://slack.com/api", tokenVariable: "SLACK_BOT_TOKEN",
		// Slack takes more, but then cuts the text itself, through code too.
		limit: 4000, size: slackSize, markup: chatMarkup,
		targets: "#name, or the id of a channel (C…) or user (U…)", parse: parseSlack, send: sendSlack,
	}
}

// slackSize counts a character as it is once escaped.
func slackSize(r rune) int {
	switch r {
	case '&':
		return len("&amp;")
	case '<', '>':
		return len("&lt;")
	}
	return 1
}

func parseSlack(text string) (Target, bool) {
	id := strings.TrimPrefix(strings.TrimPrefix(text, "channel:"), "user:")
	if strings.HasPrefix(id, "#") {
		return Target{ID: strings.ToLower(id), Group: true}, len(id) > 1 && !strings.Contains(id, " ")
	}
	if !consistsOf(id, digits+capitals) {
		return Target{}, false
	}
	return Target{ID: id, Group: id[0] == 'C' || id[0] == 'G'}, strings.Contains("CGUWD", id[:1])
}

func sendSlack(ctx context.Context, r *Route, part message) (string, error) {
	// Every mention is written in angle brackets, such as <!channel>.
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(part.text)
	return r.post(ctx, request{
		path: "/chat.postMessage", authorization: "Bearer", read: readSlack,
		body: map[string]any{"channel": r.target.ID, "text": text, "link_names": false, "unfurl_links": false, "unfurl_media": false},
	})
}

// readSlack finds most failures inside an HTTP 200.
func readSlack(answer response) (string, *refusal) {
	var body struct {
		OK        bool
		TS, Error string
	}
	if answer.decode(&body); answer.ok() && body.OK {
		return body.TS, nil
	}
	hint := map[string]string{
		"not_in_channel":    ": invite the app to the channel",
		"channel_not_found": ": check the recipient, and invite the app if the channel is private",
		"missing_scope":     ": give the app the scope chat:write",
	}[body.Error]
	return "", &refusal{text: body.Error + hint, limited: body.Error == "ratelimited" || body.Error == "rate_limited"}
}
