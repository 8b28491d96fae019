// Package gateway carries the protocol over WebSocket: a Server around any
// engine, and a Client that is one. docs/gateway.md describes the messages.
//
// Each protocol.Conn has a WebSocket of its own. The gateway counts what it
// sends and keeps it until the client confirms it, and the client numbers its
// commands. After a cut, each side sends again exactly what the other lacks.
package gateway

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"freegent/app/protocol"
)

// subprotocol changes when a client and a gateway would misread each other.
const subprotocol = "freegent.v1"

const (
	// maxRequest fits the longest message even if JSON escapes every byte of it.
	maxRequest = 6*protocol.MaxMessage + 1<<20
	// maxPiece is the longest WebSocket message that a gateway sends.
	maxPiece = 64 << 10
	// confirmAfter is how many bytes a client receives before it confirms them.
	confirmAfter = 32 << 10
	// window is how many bytes may be unconfirmed, or unread by the client,
	// before events are left with the engine, which merges them.
	window = 512 << 10
	// maxBacklog ends a client that goes on giving commands and confirms nothing.
	maxBacklog = 64 << 20
	// maxRunning is how many of one client's commands may be unanswered.
	maxRunning = 64
	// maxClients counts for the socket and for the network apart, so that one can't lock the other out.
	maxClients = 512
)

// hello is a client's first message. It has either Options or Resume.
type hello struct {
	Options *protocol.Options `json:"options,omitempty"`
	// Exact replaces those of the options that may not be UTF-8.
	Exact *exactOptions `json:"exact,omitempty"`
	// Resumable asks the gateway to keep the client's place after a cut.
	Resumable bool `json:"resumable,omitempty"`

	// Resume is the Ticket of an earlier welcome, after which Received messages arrived.
	Resume   string `json:"resume,omitempty"`
	Received int    `json:"received,omitempty"`
}

type exactOptions struct {
	Workspace   []byte   `json:"workspace"`
	Config      []byte   `json:"config"`
	Environment [][]byte `json:"environment"`
}

// welcome answers a hello.
type welcome struct {
	Ticket string `json:"ticket,omitempty"`
	// LastID is that of the last command that the gateway has taken.
	LastID int             `json:"lastId,omitempty"`
	Error  *protocol.Error `json:"error,omitempty"`
}

// errorForgotten is the kind of error that refuses a ticket.
const errorForgotten = "forgotten"

// request is any later message of a client.
type request struct {
	// ID is greater for each Command.
	ID      int               `json:"id,omitempty"`
	Command *protocol.Command `json:"command,omitempty"`
	Cancel  int               `json:"cancel,omitempty"`
	Confirm *confirmation     `json:"confirm,omitempty"`
	Close   bool              `json:"close,omitempty"`
}

type confirmation struct {
	Received int `json:"received"`
	// Hold asks for no events until the next confirmation, but for those that precede a reply.
	Hold bool `json:"hold,omitempty"`
}

// update is any later message of a gateway. Its events come before its outcomes.
type update struct {
	Events   []protocol.Event `json:"events,omitempty"`
	Outcomes []outcome        `json:"outcomes,omitempty"`
}

// outcome is what a command's Do returned.
type outcome struct {
	ID    int             `json:"id"`
	Reply protocol.Reply  `json:"reply,omitzero"`
	Error *protocol.Error `json:"error,omitempty"`
}

// encode replaces bytes that are not UTF-8, as a screen would.
func encode(message any) ([]byte, error) {
	return json.Marshal(message, jsontext.AllowInvalidUTF8(true), jsonv1.OmitEmptyWithLegacySemantics(true), json.FormatNilSliceAsNull(true))
}

// decodeStrictly keeps an option that this gateway lacks from being silently ignored.
func decodeStrictly(data []byte, message any) error {
	if err := json.Unmarshal(data, message, json.RejectUnknownMembers(true)); err != nil {
		return protocol.Usagef("the gateway, which is freegent %s, cannot read the client's message: %v", protocol.Release, err)
	}
	return nil
}

// withKind keeps an error's whole text, and the kind of its cause.
func withKind(err error) *protocol.Error {
	if err == nil {
		return nil
	}
	failure := &protocol.Error{Kind: protocol.ErrorFailed, Message: err.Error()}
	if cause, ok := errors.AsType[*protocol.Error](err); ok {
		failure.Kind = cause.Kind
	}
	return failure
}

// signal wakes the one goroutine that waits on a channel of capacity 1.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
