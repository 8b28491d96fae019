package headless

import (
	"cmp"
	"strings"

	"freegent/app/protocol"
)

const (
	keyPrefix    = "agent:"
	defaultAgent = "main"
)

// UseKey makes options open the session of a key, which it brings into the form
// agent:AGENT:KEY. A key in that form chooses the agent too.
func UseKey(options *protocol.Options, key string) error {
	key = strings.TrimSpace(key)
	switch {
	case len(key) >= len(keyPrefix) && strings.EqualFold(key[:len(keyPrefix)], keyPrefix):
		agent, rest, _ := strings.Cut(key[len(keyPrefix):], ":")
		if agent == "" || rest == "" {
			return protocol.Usagef("--session-key %s is incomplete: write agent:AGENT:KEY, or KEY alone", key)
		}
		if options.Agent != "" && options.Agent != agent {
			return protocol.Usagef("--session-key %s belongs to the agent %s, but --agent names %s: leave one of them out", key, agent, options.Agent)
		}
		options.Agent, key = agent, keyPrefix+agent+":"+rest
	case options.Agent != "" || key != "global" && key != "unknown":
		key = keyPrefix + cmp.Or(options.Agent, defaultAgent) + ":" + key
	}
	options.SessionKey, options.Resume = key, ""
	return nil
}
