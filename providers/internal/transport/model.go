package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"freegent/providers/internal/history"
	"freegent/providers/wire"
)

// Quirks is a set of ways in which a server departs from its format. Each format numbers its own.
type Quirks uint32

// The quirks that any format may have.
const (
	NoImages Quirks = 1 << (31 - iota)
	// NoReplay is a server that does not take back the reasoning in a history.
	NoReplay
)

// Has reports whether the set holds a quirk.
func (q Quirks) Has(quirk Quirks) bool { return q&quirk != 0 }

// Symptom is how a server's refusal shows a quirk.
type Symptom struct {
	Quirk Quirks
	// Phrases are in lower case. Any one of them shows the quirk.
	Phrases []string
	// Passing is set where the fault may lie in this one history, so that it says nothing of the next.
	Passing bool
}

// Format is the part of a model that differs between APIs.
type Format struct {
	Path string
	// Quirks are those known beforehand. Symptoms find the others.
	Quirks   Quirks
	Symptoms []Symptom
	// Prepare returns the value whose JSON is sent, and the parser for the answer.
	Prepare func(request wire.Request, past history.History, quirks Quirks) (body any, parser Parser)
}

// Model returns the model that speaks a format. It makes no request twice, but
// when a server refuses something optional it asks again without it, and remembers.
func (c Client) Model(format Format) wire.Func {
	m := &model{client: c, format: format}
	m.format.Symptoms = append(m.format.Symptoms, Symptom{NoImages, []string{"image", "multimodal", "vision", "content must be a string"}, true})
	if c.Endpoint.TextOnly {
		m.format.Quirks |= NoImages
	}
	return m.generate
}

type model struct {
	client Client
	format Format
	// learnt holds Quirks by effort, since a server may take one level and refuse another.
	learnt sync.Map
	warned atomic.Bool
}

func (m *model) generate(ctx context.Context, request wire.Request) (wire.Reply, error) {
	known := m.format.Quirks
	if learnt, ok := m.learnt.Load(request.Effort); ok {
		known = learnt.(Quirks)
	}
	sent, err := m.encode(request, known)
	for err == nil {
		var reply wire.Reply
		if reply, err = m.client.Stream(ctx, m.format.Path, sent.body, sent.parser, request.Stream.Eager); err == nil {
			m.learn(request.Effort, known, sent.quirks)
			reply.Warning = m.warning(reply.Usage, sent, known)
			return reply, nil
		}
		sent, err = m.concede(request, sent, err)
	}
	return wire.Reply{}, err
}

// attempt is a request as it was encoded.
type attempt struct {
	body      []byte
	parser    Parser
	quirks    Quirks
	textBytes int
}

func (m *model) encode(request wire.Request, quirks Quirks) (attempt, error) {
	maker := m.client.Endpoint.Name()
	if quirks.Has(NoReplay) {
		maker = ""
	}
	past := history.Prepare(request.Messages, maker, !quirks.Has(NoImages))
	value, parser := m.format.Prepare(request, past, quirks)
	body, err := Marshal(value)
	if err != nil {
		return attempt{}, m.client.Fail(wire.Refused, fmt.Sprintf("the request cannot be encoded: %v", err))
	}
	return attempt{body, parser, quirks, past.TextBytes}, nil
}

// Marshal encodes the same value to the same bytes, as prompt caches need, and mends text that is not UTF-8.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// concede returns a different request that avoids what the failure names, or else the failure.
func (m *model) concede(request wire.Request, sent attempt, err error) (attempt, error) {
	failure, ok := errors.AsType[*wire.Error](err)
	if !ok || failure.Status == 0 {
		return attempt{}, err
	}
	// llama.cpp and Ollama report what a model cannot take as a server error.
	message := strings.ToLower(failure.Message)
	cannotTake := failure.Status == http.StatusInternalServerError && mentions(message, "not support", "must alternate", "required for image")
	if failure.Kind != wire.Refused && !cannotTake {
		return attempt{}, err
	}
	for _, symptom := range m.format.Symptoms {
		if !sent.quirks.Has(symptom.Quirk) && mentions(message, symptom.Phrases...) {
			if next, err := m.encode(request, sent.quirks|symptom.Quirk); err != nil || !bytes.Equal(next.body, sent.body) {
				return next, err
			}
		}
	}
	return attempt{}, err
}

func (m *model) learn(effort string, known, shown Quirks) {
	for _, symptom := range m.format.Symptoms {
		if !symptom.Passing {
			known |= shown & symptom.Quirk
		}
	}
	m.learnt.Store(effort, known)
}

// warning is given once for a model, since its cause lasts.
func (m *model) warning(usage wire.Usage, sent attempt, known Quirks) (warning string) {
	// Text has about four bytes a token, and hardly ever eight.
	const leastBytes, mostBytesPerToken = 16 << 10, 8
	switch {
	case usage.Input > 0 && sent.textBytes > max(leastBytes, mostBytesPerToken*usage.Input):
		warning = fmt.Sprintf("%s counted %d tokens of about %d that were sent, so the server may be cutting the prompt. "+
			"Raise its context length; for Ollama, use the provider ollama.", m.client.Endpoint.Name(), usage.Input, sent.textBytes/4)
	case (sent.quirks &^ known).Has(NoImages):
		warning = m.client.Endpoint.Name() + " refused the images, and was sent a note in their place."
	}
	if warning == "" || m.warned.Swap(true) {
		return ""
	}
	return warning
}

// Count returns the number at a path of a server's usage or listing, or zero.
func Count(document gjson.Result, path string) int { return max(int(document.Get(path).Int()), 0) }
