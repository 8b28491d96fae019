package transport

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"freegent/providers/wire"
)

// Parser makes a reply out of one format's events.
type Parser interface {
	// Event takes a JSON object, and reports whether it was the stream's last.
	// An error of type Inner is told by kind like the body of an HTTP error.
	Event(event gjson.Result) (last bool, err error)
	// Finished reports whether the server has said why the reply ended. Its
	// token counts may still follow.
	Finished() bool
	// Reply returns the reply, unless the server has not finished it.
	Reply() (reply wire.Reply, finished bool)
}

// Inner is the JSON of an error that came inside a successful response.
type Inner string

func (i Inner) Error() string { return string(i) }

// Filtered is a reply that the provider would not let the model finish.
const Filtered Inner = `{"code":400,"message":"the provider's content filter stopped the reply"}`

// Stream posts a body and parses the response.
func (c Client) Stream(ctx context.Context, path string, body []byte, parser Parser, eager bool) (reply wire.Reply, err error) {
	err = c.exchange(ctx, path, body, func(response *http.Response, dog *watchdog) error {
		var events io.Reader = response.Body
		if !eager {
			events = &trickle{Reader: events}
		}
		reply, err = c.Parse(events, parser, func() { dog.sawEvent(parser.Finished()) })
		if err == nil {
			dog.drain()
		} else if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return c.Fail(wire.Refused, "the answer is a web page, not a model's reply; check the address")
		}
		return err
	})
	return reply, err
}

// Parse reads server-sent events, JSON lines or one JSON document, whichever
// comes: servers do not keep to the content type that they name.
func (c Client) Parse(body io.Reader, parser Parser, sawEvent func()) (wire.Reply, error) {
	events := splitter{lines: bufio.NewReaderSize(io.LimitReader(body, maxResponse), 8<<10)}
	var err error
	for last := false; !last && err == nil; {
		var event string
		if event, err = events.next(); err == nil {
			last, err = parser.Event(gjson.Result{Type: gjson.JSON, Raw: event})
			sawEvent()
		}
	}
	if inner, ok := errors.AsType[Inner](err); ok {
		return wire.Reply{}, c.Failure(0, nil, string(inner))
	}
	// A break after the finish loses the token counts at most.
	if reply, finished := parser.Reply(); finished && !errors.Is(err, errGarbled) {
		return reply, nil
	}
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, errGarbled) {
		return wire.Reply{}, c.Fail(wire.Outage, "the stream was cut before the reply was finished")
	}
	return wire.Reply{}, err
}

var errGarbled = errors.New("an event is not JSON")

// splitter cuts a stream into JSON objects.
type splitter struct {
	lines *bufio.Reader
	// name is that of the current event.
	name string
	// pending holds the lines so far of an object that has several.
	pending []byte
}

// next returns the next object. At the end, or at [DONE], it returns io.EOF.
func (s *splitter) next() (string, error) {
	for {
		line, err := s.readLine()
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		data := s.payload(line)
		if len(s.pending) == 0 && len(data) > 0 && data[0] == '{' {
			if event := string(data); ValidJSON(event) {
				return s.check(event)
			}
		}
		switch {
		case len(s.pending) == 0 && s.name == "error" && len(data) > 0 && data[0] != '{':
			return "", Inner(data)
		case len(s.pending) == 0 && string(data) == "[DONE]":
			return "", io.EOF
		case len(s.pending) > 0 || bytes.HasPrefix(data, []byte("{")):
			s.pending = append(append(s.pending, data...), '\n')
		}
		if len(s.pending) > 0 && (len(line) == 0 || err != nil) {
			event := string(s.pending)
			if s.pending = nil; !ValidJSON(event) {
				return "", errGarbled
			}
			return s.check(event)
		}
		if err != nil {
			return "", err
		}
		if len(line) == 0 {
			s.name = ""
		}
	}
}

// readLine returns a line of any length, without the space around it.
func (s *splitter) readLine() ([]byte, error) {
	line, err := s.lines.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		start := bytes.Clone(line)
		line, err = s.lines.ReadBytes('\n')
		line = append(start, line...)
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
}

// payload returns the part of a line that is data.
func (s *splitter) payload(line []byte) []byte {
	field, value, isField := bytes.Cut(line, []byte(":"))
	if !isField {
		return line
	}
	switch value = bytes.TrimSpace(value); string(field) {
	case "data":
		if s.name == "ping" {
			return nil
		}
		return value
	case "event":
		s.name = string(value)
		return nil
	case "error":
		s.name = "error"
		return value
	case "", "id", "retry":
		return nil
	}
	return line
}

func (s *splitter) check(event string) (string, error) {
	if s.name == "error" {
		return "", Inner(event)
	}
	if strings.Contains(event, `error"`) {
		failure := gjson.Get(event, "error")
		if len(failure.Map()) > 0 || failure.Str != "" || gjson.Get(event, "type").Str == "error" || gjson.Get(event, "object").Str == "error" {
			return "", Inner(event)
		}
	}
	return event, nil
}

// ValidJSON reports whether text is one JSON value.
func ValidJSON(text string) bool {
	// gjson is the faster, but recurses without a limit.
	if len(text) > 256<<10 {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}
