package deliver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"freegent/app/config"
	"freegent/app/protocol"
)

// Choice is what the flags say about a delivery.
type Choice struct {
	// Channel and To also choose the session.
	Channel, To string
	// The others change the delivery only.
	ReplyChannel, ReplyTo, ReplyAccount string
}

// Route is a checked way to one recipient.
type Route struct {
	// Waiting, if set, is told of each wait for a rate limit.
	Waiting func(text string)

	service service
	account config.Account
	token   string
	target  Target
	// directChannel is where Discord wants a user's messages, once it has said so.
	directChannel string
}

// NewRoute returns a usage error for any set-up that can't work.
func NewRoute(settings *config.Config, choice Choice) (*Route, error) {
	channel := cmp.Or(choice.Channel, DefaultChannel)
	known, err := findService(cmp.Or(choice.ReplyChannel, channel))
	if err != nil {
		return nil, err
	}
	r := &Route{service: known}
	table, err := r.chooseAccount(settings, choice.ReplyAccount)
	if err != nil {
		return nil, err
	}
	where := fmt.Sprintf("under [%s] in %s", table, settings.File)
	switch r.account.URL = cmp.Or(r.account.URL, known.url); {
	case r.account.URL == "":
		return nil, protocol.Usagef("%s has no address: set url %s", known.name, where)
	case known.name == whatsAppName && !consistsOf(r.account.PhoneNumberID, digits):
		return nil, protocol.Usagef("whatsapp needs the id of the number to send from: set phone_number_id to its digits %s, or name another --channel", where)
	case r.account.TokenEnv == "" && known.name != webhookName:
		return nil, protocol.Usagef("the account has no token: set token_env %s", where)
	}
	if err := r.readToken(settings); err != nil {
		return nil, err
	}

	// A recipient of one service could be a stranger on another.
	if !strings.EqualFold(channel, known.name) {
		if choice.To != "" && choice.ReplyTo == "" && r.account.To == "" && known.name != webhookName {
			return nil, protocol.Usagef("--to is on %s, and the reply goes to %s: name the recipient there with --reply-to", channel, known.name)
		}
		choice.To = ""
	}
	to := cmp.Or(choice.ReplyTo, choice.To, r.account.To)
	if to == "" && known.name != webhookName {
		return nil, protocol.Usagef("--deliver needs a recipient: pass --to, or set to %s", where)
	}
	r.target, err = ParseTarget(known.name, to)
	return r, err
}

// chooseAccount returns the name of the account's table. A named account takes
// only the address from its channel, so that it never sends as someone else.
func (r *Route) chooseAccount(settings *config.Config, name string) (table string, _ error) {
	var channel config.Channel
	for written, found := range settings.Settings().Channels {
		known, err := findService(written)
		if err != nil {
			return "", protocol.Usagef("%s: [channels.%s]: %v", settings.File, written, err)
		}
		if known.name == r.service.name {
			channel = found
		}
	}
	table = "channels." + r.service.name
	if name == "" {
		r.account = channel.Account
		r.account.TokenEnv = cmp.Or(channel.TokenEnv, r.service.tokenVariable)
		return table, nil
	}
	account, ok := channel.Accounts[name]
	if table += ".accounts." + name; !ok {
		others := cmp.Or(strings.Join(slices.Sorted(maps.Keys(channel.Accounts)), ", "), "none")
		return "", protocol.Usagef("%s has no account %q (--reply-account): add [%s] to %s. Its accounts: %s", r.service.name, name, table, settings.File, others)
	}
	r.account = account
	r.account.URL = cmp.Or(account.URL, channel.URL)
	return table, nil
}

func (r *Route) readToken(settings *config.Config) error {
	variable := r.account.TokenEnv
	if variable == "" {
		return nil
	}
	key := settings.Key(variable)
	if key.Value == "" && key.Problem == nil {
		return protocol.Usagef("%s has no token: set %s in the environment or in %s", r.service.name, variable, settings.Folders.CredentialsFile())
	}
	if err := cmp.Or(key.Problem, config.CheckKey(key.Value)); err != nil {
		return protocol.Usagef("cannot use %s: %v", variable, err)
	}
	r.token = key.Value
	return nil
}

// The values of Outcome.Status.
const (
	Sent          = "sent"
	Suppressed    = "suppressed"
	PartialFailed = "partial_failed"
	Failed        = "failed"
)

// Outcome is how a delivery went.
type Outcome struct {
	Status  string `json:"status"`
	Channel string `json:"channel"`
	To      string `json:"to"`
	// PartsSent of the reply's Parts were accepted, the first ones.
	Parts      int      `json:"parts"`
	PartsSent  int      `json:"partsSent"`
	MessageIDs []string `json:"messageIds,omitempty"`
	// Reason says why not all was sent.
	Reason string `json:"reason,omitempty"`
}

// Lost reports whether some of a reply that should have gone did not.
func (o Outcome) Lost() bool { return o.Status == Failed || o.Status == PartialFailed }

func (o Outcome) String() string {
	where := strings.TrimSpace(o.Channel + " " + o.To)
	switch o.Status {
	case Sent:
		return "Delivered to " + where + "."
	case PartialFailed:
		return fmt.Sprintf("Only %d of the reply's %d parts were delivered to %s: %s", o.PartsSent, o.Parts, where, o.Reason)
	}
	return fmt.Sprintf("Nothing was delivered to %s: %s", where, o.Reason)
}

// Origin is the session that a reply comes from.
type Origin struct{ SessionID, SessionKey string }

// silence is the reply by which a prompt can let the model say that there is nothing to report.
const silence = "NO_REPLY"

// Deliver sends a turn's reply, and stops at the first part that fails, so that
// the recipient never reads a text with a hole in it. The turn is nil if none ended.
func (r *Route) Deliver(ctx context.Context, turn *protocol.TurnResult, from Origin) Outcome {
	outcome := Outcome{Status: Suppressed, Channel: r.service.name, To: r.target.ID}
	switch {
	case turn == nil || turn.Stopped || turn.Error != nil:
		outcome.Reason = "the turn did not finish"
	case strings.TrimSpace(turn.Final) == "":
		outcome.Reason = "the reply was empty"
	case strings.TrimSpace(turn.Final) == silence:
		outcome.Reason = "the reply was " + silence
	}
	if outcome.Reason != "" {
		return outcome
	}
	text := turn.Final
	if r.service.markup != nil {
		text = r.service.markup(text)
	}
	parts := splitter{r.service.limit, r.service.size}.split(text)
	outcome.Status, outcome.Parts = Failed, len(parts)
	for _, part := range parts {
		id, err := r.service.send(ctx, r, message{part, from})
		if err != nil {
			outcome.Reason = r.explain(err)
			return outcome
		}
		outcome.Status = PartialFailed
		if outcome.PartsSent++; id != "" {
			outcome.MessageIDs = append(outcome.MessageIDs, id)
		}
	}
	outcome.Status = Sent
	return outcome
}
