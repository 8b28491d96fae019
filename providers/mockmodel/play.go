package mockmodel

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

// idCount keeps ids apart, also between servers that share a conversation.
var idCount atomic.Int64

// play sends a reply.
func play(ctx context.Context, w http.ResponseWriter, format format, request Request, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	if request.streamed && reply.status == 0 {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	for _, header := range reply.headers {
		w.Header().Set(header[0], header[1])
	}
	out := &output{ctx: ctx, w: w, size: cmp.Or(reply.deltaSize, 20), pause: reply.pause}
	if reply.status != 0 {
		w.WriteHeader(reply.status)
		if strings.IndexAny(reply.body, "{[<") != 0 {
			reply.body = format.errorBody(reply.status, reply.body)
		}
		out.write(reply.body)
		return
	}
	if len(reply.pieces) > 0 && reply.pieces[0].kind == rawPiece {
		out.write(reply.pieces[0].text)
		for _, piece := range reply.pieces[1:] {
			out.interrupt(piece)
		}
		return
	}

	speaker := format.speaker(out, request)
	written := 0
	for _, piece := range reply.pieces {
		written += len(piece.text)
		switch piece.kind {
		case textPiece:
			speaker.text(piece.text)
		case reasoningPiece:
			speaker.reasoning(piece.text)
		case callPiece:
			speaker.call(fmt.Sprintf("call%05d", idCount.Add(1)), piece.name, piece.text)
		case errorPiece:
			speaker.fail(piece.text)
			return
		default:
			if out.interrupt(piece) {
				return
			}
		}
	}
	counted := cmp.Or(reply.usage, &usage{input: request.Tokens(), output: (written + 3) / 4})
	speaker.finish(*counted, reply.truncated)
}

// output is a response's body.
type output struct {
	ctx   context.Context
	w     http.ResponseWriter
	size  int
	pause time.Duration
}

// A client that has left is seen through the context, so errors are ignored here.
func (o *output) write(text string) { _, _ = io.WriteString(o.w, text) }
func (o *output) flush()            { _ = http.NewResponseController(o.w).Flush() }

// event writes a server-sent event that is named after its type.
func (o *output) event(name string, fields object) {
	fields["type"] = name
	o.write("event: " + name + "\ndata: " + encode(fields) + "\n\n")
}

// deltas splits text between characters, and keeps the pace.
func (o *output) deltas(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" && o.ctx.Err() == nil {
			end := min(o.size, len(text))
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
			if o.pause > 0 {
				o.flush()
				select {
				case <-time.After(o.pause):
				case <-o.ctx.Done():
				}
			}
		}
	}
}

// interrupt plays a piece that holds or breaks the stream, and reports whether the response is over.
func (o *output) interrupt(p piece) (over bool) {
	o.flush()
	switch p.kind {
	case holdPiece:
		p.gate.reached.fire()
		select {
		case <-p.gate.released.done:
			return false
		case <-o.ctx.Done():
			p.gate.abandoned.fire()
		}
	case stallPiece:
		<-o.ctx.Done()
	case dropPiece:
		panic(http.ErrAbortHandler)
	}
	return true
}
