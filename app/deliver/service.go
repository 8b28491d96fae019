// Package deliver sends replies on to chat services. Everything that can be
// checked without the network is checked by NewRoute, before a turn is paid for.
package deliver

import (
	"context"
	"slices"
	"strings"
	"unicode/utf16"

	"freegent/app/config"
	"freegent/app/protocol"
)

// DefaultChannel is used when no flag names one.
const DefaultChannel = "whatsapp"

// service is a row of the table of channels.
type service struct {
	name, url, tokenVariable string
	// limit is the longest message, in the units that size gives a character. Zero sets none.
	limit int
	size  func(rune) int
	// markup, if set, rewrites a reply's Markdown before it is split.
	markup func(string) string
	// targets completes "takes", for a target that parse refuses.
	targets string
	parse   func(string) (Target, bool)
	send    func(ctx context.Context, r *Route, part message) (id string, err error)
}

// message is one part of a reply.
type message struct {
	text string
	from Origin
}

func services() []service { return []service{whatsApp(), slack(), telegram(), discord(), webhook()} }

func findService(name string) (service, error) {
	var names []string
	for _, known := range services() {
		if strings.EqualFold(known.name, name) {
			return known, nil
		}
		names = append(names, known.name)
	}
	return service{}, protocol.Usagef("there is no channel %q: choose one of %s", name, strings.Join(names, ", "))
}

func codePoints(rune) int { return 1 }

func utf16Units(r rune) int { return utf16.RuneLen(r) }

// Target is a recipient, in the one spelling that its service takes.
type Target struct {
	Channel, ID string
	Group       bool
}

// ParseTarget reads a recipient as the user wrote it.
func ParseTarget(channel, text string) (Target, error) {
	known, err := findService(channel)
	if err != nil {
		return Target{}, err
	}
	target, ok := known.parse(strings.TrimSpace(text))
	if !ok {
		return Target{}, protocol.Usagef("%q is no recipient on %s, which takes %s: mend --to or --reply-to, or name another --channel", text, known.name, known.targets)
	}
	target.Channel = known.name
	return target, nil
}

// SessionKey returns the bare key of the session that talks to the target.
func (t Target) SessionKey(dmScope string) string {
	switch {
	case t.Group:
		return t.Channel + ":group:" + t.ID
	case dmScope == "per-peer":
		return t.Channel + ":direct:" + t.ID
	}
	return "main"
}

// consistsOf reports whether text has characters, and only those of the set.
func consistsOf(text, set string) bool { return text != "" && strings.Trim(text, set) == "" }

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// TokenVariables names every variable that may hold a channel's token.
func TokenVariables(settings *config.Settings) (variables []string) {
	for _, known := range services() {
		variables = append(variables, known.tokenVariable)
	}
	for _, channel := range settings.Channels {
		variables = append(variables, channel.TokenEnv)
		for _, account := range channel.Accounts {
			variables = append(variables, account.TokenEnv)
		}
	}
	return slices.DeleteFunc(variables, func(name string) bool { return name == "" })
}
