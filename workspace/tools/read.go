package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	defaultReadLimit = 2000
	// maxReadScan is how far read goes into a huge file in search of a line.
	maxReadScan = 256 << 20
)

func (t fileTools) readTool() Tool {
	return Tool{
		Name:        "read",
		Description: "Read a file as numbered lines, see an image, or list a folder.",
		Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
			`"offset":{"type":"integer","description":"First line, from 1"},"limit":{"type":"integer"}},"required":["path"]}`),
		ReadOnly: true,
		Subject:  t.pathSubject,
		Run:      WithArguments(t.read),
	}
}

type readArguments struct {
	Path          string
	Offset, Limit int
	room          int
}

func (t fileTools) read(ctx context.Context, call Call, args readArguments) (Result, error) {
	args.room = call.room()
	path, err := t.paths.CheckRead(ctx, args.Path)
	if err != nil {
		return Result{}, err
	}
	result, err := t.readFile(ctx, path, args)
	if errors.Is(err, errFolder) {
		result, err = t.listFolder(path, args.room)
	}
	if err != nil {
		return Result{}, t.explain(ctx, path, err)
	}
	return result, nil
}

func (t fileTools) readFile(ctx context.Context, path string, args readArguments) (Result, error) {
	file, info, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	t.secrets.Learn(path)
	if start, _ := io.ReadAll(io.NewSectionReader(file, 0, 16)); IsImage(start) {
		return readImage(file, info.Size(), t.name(path))
	}
	if info.Size() > maxEditSize {
		return t.readLines(ctx, io.LimitReader(file, maxReadScan), info.Size(), args)
	}
	content, err := readAll(file, info.Size(), maxEditSize)
	if err != nil {
		return Result{}, err
	}
	result, err := t.readLines(ctx, bytes.NewReader(content), int64(len(content)), args)
	if err == nil {
		t.remember(path, content)
	}
	return result, err
}

func (t fileTools) readLines(ctx context.Context, source io.Reader, size int64, args readArguments) (Result, error) {
	lines := newLineReader(ctx, source, int(min(max(2*size, sniffSize), 64<<10)))
	if lines.isBinary() {
		return Result{}, fmt.Errorf("(%s) %w", ByteSize(size), errBinary)
	}
	if args.Offset < 0 {
		return Result{}, errors.New("has no line before the first: offset counts from 1")
	}
	first, limit := max(args.Offset, 1), args.Limit
	if limit <= 0 {
		limit = defaultReadLimit
	}
	var text strings.Builder
	last, full := 0, false
	// Past the last line shown it goes on only to count, and not in a huge file.
	for !full || size <= maxEditSize {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Result{}, err
		}
		if full || lines.number < first {
			continue
		}
		shown := numberedLine(lines.number, lines.shown(line, t.secrets), min(maxLineLength, args.room), lines.midLine)
		if full = lines.number-first >= limit || last > 0 && text.Len()+len(shown) > args.room; !full {
			text.WriteString(shown)
			last = lines.number
		}
	}

	total := "of " + plural(lines.number, "line")
	if size > maxReadScan || size > maxEditSize && full {
		total = "of a file of " + ByteSize(size)
	}
	switch {
	case lines.number == 0:
		return plain("(The file is empty.)"), nil
	case last == 0 && size > maxReadScan:
		return Result{}, fmt.Errorf("has %s, and read stops after %s. Use a shell command such as tail", ByteSize(size), ByteSize(maxReadScan))
	case last == 0:
		return Result{}, fmt.Errorf("has %s, so offset %d is past its end", plural(lines.number, "line"), first)
	case full:
		fmt.Fprintf(&text, "[Lines %d-%d %s. To go on, read with offset %d.]", first, last, total, last+1)
	case size > maxReadScan:
		fmt.Fprintf(&text, "[Lines %d-%d %s. For the rest, use a shell command.]", first, last, total)
	}
	return plain(strings.TrimSuffix(text.String(), "\n")), nil
}

func (t fileTools) listFolder(path string, room int) (Result, error) {
	fd, err := openResolved(path, syscall.O_DIRECTORY)
	if err != nil {
		return Result{}, err
	}
	folder := os.NewFile(uintptr(fd), path)
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if t.paths.Hidden(filepath.Join(path, name)) {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return plain("(The folder is empty.)"), err
	}
	slices.Sort(names)
	return listing(names, room), err
}
