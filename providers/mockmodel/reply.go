package mockmodel

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Reply is a scripted answer. Start one with a function of this package and
// chain methods onto it; the pieces are sent in that order:
//
//	Reasoning("Hm.").Text("Let me look.").Call("read", `{"path":"a.go"}`)
//	Text("The first half").Hold(gate).Text(" and the second.")
//	Text("The first half").Cut()
//	Status(429, "slow down").Header("Retry-After", "2")
type Reply struct {
	pieces    []piece
	choose    func(Request) Reply
	status    int
	body      string
	headers   [][2]string
	deltaSize int
	pause     time.Duration
	truncated bool
	usage     *usage
}

type pieceKind int

const (
	textPiece pieceKind = iota
	reasoningPiece
	callPiece
	rawPiece
	holdPiece
	cutPiece
	dropPiece
	stallPiece
	errorPiece
)

type piece struct {
	kind       pieceKind
	text, name string
	gate       *Gate
}

type usage struct{ input, output, cached int }

// Text starts a reply with text.
func Text(text string) Reply { return Reply{}.Text(text) }

// Reasoning starts a reply with reasoning.
func Reasoning(text string) Reply { return Reply{}.Reasoning(text) }

// Call starts a reply with a tool call.
func Call(name string, arguments any) Reply { return Reply{}.Call(name, arguments) }

// Hold starts a reply that sends nothing until the gate is released.
func Hold(gate *Gate) Reply { return Reply{}.Hold(gate) }

// Func is whatever reply choose makes of the request. It may be called from several goroutines.
func Func(choose func(Request) Reply) Reply { return Reply{choose: choose} }

// Status is an HTTP error. A body that starts with { [ or < is sent as it is;
// any other becomes the message of an error in the request's format.
func Status(status int, body string) Reply { return Reply{status: status, body: body} }

// Raw is a response whose body is exactly these bytes, such as a recorded stream.
func Raw(body string) Reply { return Reply{}.with(piece{kind: rawPiece, text: body}) }

func (r Reply) with(p piece) Reply {
	r.pieces = append(slices.Clip(r.pieces), p)
	return r
}

// Text adds text.
func (r Reply) Text(text string) Reply { return r.with(piece{kind: textPiece, text: text}) }

// Reasoning adds reasoning, signed where the format signs it.
func (r Reply) Reasoning(text string) Reply { return r.with(piece{kind: reasoningPiece, text: text}) }

// Args is a tool call's arguments.
type Args = map[string]any

// Call adds a tool call. A string is taken as the arguments' text, even if it
// is not JSON; any other value, such as Args, is encoded.
func (r Reply) Call(name string, arguments any) Reply {
	text, ok := arguments.(string)
	if !ok {
		text = encode(arguments)
	}
	return r.with(piece{kind: callPiece, name: name, text: text})
}

// Hold waits at this point until the gate is released or the client leaves.
func (r Reply) Hold(gate *Gate) Reply { return r.with(piece{kind: holdPiece, gate: gate}) }

// Cut ends the response here, cleanly but without finishing the reply.
func (r Reply) Cut() Reply { return r.with(piece{kind: cutPiece}) }

// Drop breaks the connection here.
func (r Reply) Drop() Reply { return r.with(piece{kind: dropPiece}) }

// Stall sends nothing more until the client leaves.
func (r Reply) Stall() Reply { return r.with(piece{kind: stallPiece}) }

// InnerError ends the response with a server error inside its HTTP 200.
func (r Reply) InnerError(message string) Reply {
	return r.with(piece{kind: errorPiece, text: message})
}

// Truncated ends the reply as one that ran into the limit on its length.
func (r Reply) Truncated() Reply {
	r.truncated = true
	return r
}

// Header adds a response header.
func (r Reply) Header(name, value string) Reply {
	r.headers = append(slices.Clip(r.headers), [2]string{name, value})
	return r
}

// Pace sends deltas of about size bytes with a pause after each. By default
// they have 20 bytes and no pause.
func (r Reply) Pace(size int, pause time.Duration) Reply {
	r.deltaSize, r.pause = size, pause
	return r
}

// Usage sets the token counts; input includes cached. By default a token is four bytes.
func (r Reply) Usage(input, output, cached int) Reply {
	r.usage = &usage{input, output, cached}
	return r
}

// Gate holds replies until a test releases them.
type Gate struct {
	reached, released, abandoned latch
}

// NewGate returns a closed gate.
func NewGate() *Gate { return &Gate{newLatch(), newLatch(), newLatch()} }

// Reached is closed once a reply has sent all that comes before the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached.done }

// Abandoned is closed once a client has left while its reply waited at the gate.
func (g *Gate) Abandoned() <-chan struct{} { return g.abandoned.done }

// Release opens the gate for good.
func (g *Gate) Release() { g.released.fire() }

type latch struct {
	done chan struct{}
	fire func()
}

func newLatch() latch {
	done := make(chan struct{})
	return latch{done, sync.OnceFunc(func() { close(done) })}
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("mockmodel: %v", err))
	}
	return string(encoded)
}
