package headless

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"freegent/app/protocol"
)

// StandardInput, in place of a path, stands for it.
const StandardInput = "-"

// ReadMessage reads a message as any editor may have saved it. It gives up when
// ctx ends, since a pipe may never do so; the program is then about to exit.
func ReadMessage(ctx context.Context, path string) (string, error) {
	var text string
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = readText(path)
		read <- err
	}()
	source := path + " (--message-file)"
	if path == StandardInput {
		source = "standard input"
	}
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-read:
		if err != nil {
			return "", protocol.Usagef("cannot read the message from %s: %v", source, cmp.Or(errors.Unwrap(err), err))
		}
	}
	if err := CheckMessage(text, source); err != nil {
		return "", err
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// readText stops one byte past the limit.
func readText(path string) (_ string, err error) {
	file := os.Stdin
	if path != StandardInput {
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), protocol.MaxMessage+1))
	return string(data), err
}

// CheckMessage refuses a message that could not be sent as it was meant.
func CheckMessage(text, source string) error {
	switch {
	case len(text) > protocol.MaxMessage:
		return protocol.Usagef("the message from %s is over %d MiB: put the text in the workspace, and name the file in a shorter message", source, protocol.MaxMessage>>20)
	case strings.Contains(text, "\x00"):
		return protocol.Usagef("the message from %s has NUL bytes, as binary data and UTF-16 without a byte order mark do: save it as UTF-8 text", source)
	case !utf8.ValidString(text):
		return protocol.Usagef("the message from %s is not UTF-8 text: save it as UTF-8", source)
	case strings.TrimSpace(text) == "":
		return protocol.Usagef("the message from %s is empty", source)
	}
	return nil
}
