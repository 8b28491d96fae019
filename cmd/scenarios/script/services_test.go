package script_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"freegent/cmd/internal/harness"
)

const token = "1234:s3cr3t-T0KEN-abcdefghij"

// answer is a service's response.
type answer struct {
	status           int
	body, retryAfter string
}

// posted has the fields of every service's request.
type posted struct {
	Text             json.RawMessage
	Content, To      string
	Channel          string
	ChatID           string                    `json:"chat_id"`
	MessagingProduct string                    `json:"messaging_product"`
	RecipientID      string                    `json:"recipient_id"`
	LinkNames        bool                      `json:"link_names"`
	AllowedMentions  *struct{ Parse []string } `json:"allowed_mentions"`
	Entities         []struct{ Type string }
}

func (p posted) text() string {
	var whatsApp struct{ Body string }
	text := p.Content
	if json.Unmarshal(p.Text, &whatsApp) == nil {
		return whatsApp.Body
	}
	_ = json.Unmarshal(p.Text, &text)
	return text
}

// api is what a service's documentation says of sending a message.
type api struct {
	name, to, path, authorization string
	valid                         func(posted) bool
	accepts, limits, refuses      answer
	// refusal is the part of refuses that the user must see.
	refusal string
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

var apis = []api{{
	name: "whatsapp", to: "+15555550123", path: "/base/42/messages", authorization: "Bearer " + token,
	valid: func(p posted) bool {
		return p.MessagingProduct == "whatsapp" && p.To == "+15555550123" && units(p.text()) <= 4096
	},
	accepts: answer{status: 200, body: `{"messaging_product":"whatsapp","messages":[{"id":"77"}]}`},
	limits:  answer{status: 400, body: `{"error":{"message":"(#130429) Rate limit hit","code":130429}}`},
	refuses: answer{status: 401, body: `{"error":{"message":"Malformed access token ` + token + `","code":190}}`}, refusal: "Malformed access token",
}, {
	name: "slack", to: "C01", path: "/base/chat.postMessage", authorization: "Bearer " + token,
	valid: func(p posted) bool {
		return p.Channel == "C01" && !p.LinkNames && utf8.RuneCountInString(p.text()) <= 4000
	},
	accepts: answer{status: 200, body: `{"ok":true,"ts":"77"}`},
	limits:  answer{status: 429, body: `{"ok":false,"error":"ratelimited"}`, retryAfter: "0"},
	refuses: answer{status: 200, body: `{"ok":false,"error":"not_in_channel"}`}, refusal: "invite the app",
}, {
	name: "telegram", to: "-100", path: "/base/bot" + token + "/sendMessage",
	valid:   func(p posted) bool { return p.ChatID == "-100" && units(p.text()) <= 4096 },
	accepts: answer{status: 200, body: `{"ok":true,"result":{"message_id":77}}`},
	limits:  answer{status: 429, body: `{"ok":false,"error_code":429,"description":"Too Many Requests","parameters":{"retry_after":1}}`},
	refuses: answer{status: 400, body: `{"ok":false,"error_code":400,"description":"Bad Request: chat not found"}`}, refusal: "chat not found",
}, {
	name: "discord", to: "channel:77", path: "/base/channels/77/messages", authorization: "Bot " + token,
	valid: func(p posted) bool {
		return p.AllowedMentions != nil && p.AllowedMentions.Parse != nil && len(p.AllowedMentions.Parse) == 0 && utf8.RuneCountInString(p.text()) <= 2000
	},
	accepts: answer{status: 200, body: `{"id":"77"}`},
	limits:  answer{status: 429, body: `{"message":"You are being rate limited.","retry_after":0.01,"global":false}`, retryAfter: "1"},
	refuses: answer{status: 403, body: `{"message":"Missing Access","code":50001}`}, refusal: "Missing Access",
}, {
	name: "webhook", to: "ops", path: "/base", authorization: "Bearer " + token,
	valid:   func(p posted) bool { return p.To == "ops" },
	accepts: answer{status: 204},
	limits:  answer{status: 429, retryAfter: "Mon, 01 Jan 2001 00:00:00 GMT"},
	refuses: answer{status: 200, body: `{"ok":false,"error":"no room for ` + token + `"}`}, refusal: "no room",
}}

func findAPI(name string) api {
	return apis[slices.IndexFunc(apis, func(a api) bool { return a.name == name })]
}

// service is a mock that fails the test on a request which the real one would refuse.
type service struct {
	*httptest.Server
	mu     sync.Mutex
	script []answer
	got    []posted
}

// startService also sets the project up for it.
func startService(t *testing.T, p *harness.Project, a api) *service {
	s := &service{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body posted
		err := json.NewDecoder(r.Body).Decode(&body)
		if r.URL.Path == "/base/users/@me/channels" && body.RecipientID == "5" {
			fmt.Fprint(w, `{"id":"77","type":1}`)
			return
		}
		if err != nil || r.Method != http.MethodPost || r.URL.Path != a.path || r.Header.Get("Authorization") != a.authorization || body.text() == "" || !a.valid(body) {
			t.Errorf("%s got %s %s with %v: %.300q (%v)", a.name, r.Method, r.URL, r.Header, body.text(), err)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		reply := a.accepts
		if s.got = append(s.got, body); len(s.script) > 0 {
			reply, s.script = s.script[0], s.script[1:]
		}
		if reply.retryAfter != "" {
			w.Header().Set("Retry-After", reply.retryAfter)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(reply.status)
		fmt.Fprint(w, reply.body)
	}))
	t.Cleanup(s.Close)
	p.Setenv("CHAT", token)
	p.Write(harness.ConfigFile, fmt.Sprintf("[channels.%s]\nurl = %q\ntoken_env = \"CHAT\"\nphone_number_id = \"42\"\n", a.name, s.URL+"/base"))
	return s
}

// expect sets the next answers, and returns what has come since the last call.
func (s *service) expect(script ...answer) []posted {
	s.mu.Lock()
	defer s.mu.Unlock()
	got := s.got
	s.script, s.got = script, nil
	return got
}
