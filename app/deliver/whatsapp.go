package deliver

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const whatsAppName = "whatsapp"

func whatsApp() service {
	return service{
		name: whatsAppName, url: "https://graph.facebook.com/v24.0", tokenVariable: "WHATSAPP_ACCESS_TOKEN",
		// Meta says "characters". No way of counting those gives more than UTF-16 does.
		limit: 4096, size: utf16Units, markup: chatMarkup,
		targets: "a number with + and its country code, such as +15555550123, or group:ID", parse: parseWhatsApp, send: sendWhatsApp,
	}
}

func parseWhatsApp(text string) (Target, bool) {
	if id, ok := strings.CutPrefix(text, "group:"); ok {
		return Target{ID: id, Group: true}, id != ""
	}
	// Without the plus it may be a national number, which abroad is a stranger's.
	number, international := strings.CutPrefix(strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "").Replace(text), "+")
	return Target{ID: "+" + number}, international && consistsOf(number, digits) && number[0] != '0' && len(number) >= 7 && len(number) <= 15
}

func sendWhatsApp(ctx context.Context, r *Route, part message) (string, error) {
	kind := "individual"
	if r.target.Group {
		kind = "group"
	}
	return r.post(ctx, request{
		path: "/" + r.account.PhoneNumberID + "/messages", authorization: "Bearer", read: readWhatsApp,
		body: map[string]any{
			"messaging_product": "whatsapp", "recipient_type": kind, "to": r.target.ID,
			"type": "text", "text": map[string]any{"body": part.text, "preview_url": false},
		},
	})
}

func readWhatsApp(answer response) (string, *refusal) {
	var body struct {
		Messages []struct{ ID string }
		Error    struct {
			Message string
			Code    int
			Data    struct{ Details string } `json:"error_data"`
		}
	}
	answer.decode(&body)
	failure := body.Error
	if answer.ok() && failure.Message == "" && len(body.Messages) > 0 {
		return body.Messages[0].ID, nil
	}
	// These come with HTTP 400: the limits on an app, an account, a sender, and a sender with one recipient.
	limited := slices.Contains([]int{4, 80007, 130429, 131056}, failure.Code)
	return "", &refusal{text: fmt.Sprintf("%s %s", failure.Message, failure.Data.Details), limited: limited}
}
