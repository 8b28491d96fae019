package deliver

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxEntities is how many of a message's entities Telegram honours.
const maxEntities = 100

var telegramMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B@\w+`) })

func telegram() service {
	return service{
		name: "telegram", url: "https://api.telegram.org", tokenVariable: "TELEGRAM_BOT_TOKEN",
		limit: 4096, size: utf16Units,
		targets: "a chat's id (negative for a group) or a channel's @name", parse: parseTelegram, send: sendTelegram,
	}
}

func parseTelegram(text string) (Target, bool) {
	if name, ok := strings.CutPrefix(text, "@"); ok {
		return Target{ID: strings.ToLower(text), Group: true}, consistsOf(strings.ToUpper(name), digits+capitals+"_")
	}
	id, group := strings.CutPrefix(text, "-")
	return Target{ID: text, Group: group}, consistsOf(id, digits)
}

// entity styles a stretch of a message, measured in UTF-16 units.
type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

// styleForTelegram turns fences into entities, which unlike a parse_mode can't
// make a message invalid. Telegram finds mentions by itself in all but code.
func styleForTelegram(markdown string) (string, []entity) {
	var text strings.Builder
	entities, length := []entity{}, 0
	add := func(piece, style string) {
		units := splitter{size: utf16Units}.measure(piece)
		if style != "" {
			entities = append(entities, entity{style, length, units})
		}
		text.WriteString(piece)
		length += units
	}
	for _, b := range blocks(markdown) {
		if code := strings.TrimRight(b.body, "\r\n"); b.fence != "" && strings.TrimSpace(code) != "" {
			add(code, "pre")
			add(b.body[len(code):], "")
			continue
		}
		prose, at := b.text(), 0
		for _, mention := range telegramMention().FindAllStringIndex(prose, -1) {
			add(prose[at:mention[0]], "")
			add(prose[mention[0]:mention[1]], "code")
			at = mention[1]
		}
		add(prose[at:], "")
	}
	if len(entities) > maxEntities {
		entities = []entity{{"pre", 0, length}}
	}
	return text.String(), entities
}

func sendTelegram(ctx context.Context, r *Route, part message) (string, error) {
	text, entities := styleForTelegram(part.text)
	return r.post(ctx, request{
		path: "/bot" + url.PathEscape(r.token) + "/sendMessage", read: readTelegram,
		body: map[string]any{"chat_id": r.target.ID, "text": text, "entities": entities, "link_preview_options": map[string]bool{"is_disabled": true}},
	})
}

func readTelegram(answer response) (string, *refusal) {
	var body struct {
		OK          bool
		Description string
		Result      struct {
			ID int64 `json:"message_id"`
		}
		Parameters struct {
			RetryAfter float64 `json:"retry_after"`
			MovedTo    int64   `json:"migrate_to_chat_id"`
		}
	}
	if answer.decode(&body); answer.ok() && body.OK {
		return strconv.FormatInt(body.Result.ID, 10), nil
	}
	if id := body.Parameters.MovedTo; id != 0 {
		body.Description += fmt.Sprintf(": its id is now %d", id)
	}
	return "", &refusal{text: body.Description, limited: body.Parameters.RetryAfter > 0, seconds: body.Parameters.RetryAfter}
}
