package deliver

import (
	"context"
	"strings"
)

const (
	discordName = "discord"
	// suppressEmbeds is the message flag that turns link previews off.
	suppressEmbeds = 1 << 2
)

func discord() service {
	return service{
		name: discordName, url: "https://discord.com/api/v10", tokenVariable: "DISCORD_BOT_TOKEN",
		limit: 2000, size: codePoints,
		targets: "a channel's id, or user:ID", parse: parseDiscord, send: sendDiscord,
	}
}

func parseDiscord(text string) (Target, bool) {
	id, direct := strings.CutPrefix(strings.TrimPrefix(text, "channel:"), "user:")
	return Target{ID: id, Group: !direct}, consistsOf(id, digits)
}

func sendDiscord(ctx context.Context, r *Route, part message) (_ string, err error) {
	channel := r.target.ID
	if !r.target.Group {
		if r.directChannel == "" {
			open := request{path: "/users/@me/channels", authorization: "Bot", read: readDiscord, body: map[string]string{"recipient_id": r.target.ID}}
			if r.directChannel, err = r.post(ctx, open); err != nil {
				return "", err
			}
		}
		channel = r.directChannel
	}
	return r.post(ctx, request{
		path: "/channels/" + channel + "/messages", authorization: "Bot", read: readDiscord,
		body: map[string]any{"content": part.text, "allowed_mentions": map[string][]string{"parse": {}}, "flags": suppressEmbeds},
	})
}

func readDiscord(answer response) (string, *refusal) {
	var body struct {
		ID, Message string
		RetryAfter  float64 `json:"retry_after"`
	}
	if answer.decode(&body); answer.ok() && consistsOf(body.ID, digits) {
		return body.ID, nil
	}
	return "", &refusal{text: body.Message, seconds: body.RetryAfter}
}
