package snapshot

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-git/go-git/v5/plumbing"
)

// FileDiff is what changes did to one file or link.
type FileDiff struct {
	Path           string
	Added, Removed int
	// Unified is the diff in git's form. It is empty past the budget.
	Unified string
}

// Diff compares the files that changes touched. It reads about budget bytes, and
// merely names the rest.
func (s *Store) Diff(changes []Change, budget int) ([]FileDiff, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	release, err := s.Hold()
	if err != nil {
		return nil, err
	}
	defer release()
	histories, err := s.histories(changes)
	if err != nil {
		return nil, err
	}
	var diffs []FileDiff
	for _, h := range histories {
		diff, isFile := FileDiff{Path: h.path}, false
		for _, e := range h.edits {
			if !e.from.isBlob() && !e.to.isBlob() {
				continue
			}
			if isFile = true; budget > 0 {
				read, err := s.describe(&diff, e)
				if err != nil {
					return nil, s.distrust(err)
				}
				budget -= read + 1024
			}
		}
		if isFile {
			diffs = append(diffs, diff)
		}
	}
	return diffs, nil
}

func (s *Store) content(e entry) ([]byte, error) {
	if !e.isBlob() {
		return nil, nil
	}
	return s.objects.Read(plumbing.BlobObject, e.hash)
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// Quote leaves a path as it is, unless it holds what would break or disguise a line.
func Quote(path string) string {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return r == '"' || !unicode.IsGraphic(r) }) {
		return strconv.Quote(path)
	}
	return path
}

func (e entry) fullMode() string {
	if e.kind == link {
		return "120000"
	}
	return fmt.Sprintf("10%04o", e.perm)
}

func (s *Store) describe(diff *FileDiff, e edit) (read int, err error) {
	before, err := s.content(e.from)
	if err != nil {
		return 0, err
	}
	after, err := s.content(e.to)
	if err != nil {
		return 0, err
	}
	oldName, newName := Quote("a/"+diff.Path), Quote("b/"+diff.Path)
	text := "diff --git " + oldName + " " + newName + "\n"
	switch {
	case e.from.isSkipped() || e.to.isSkipped():
		diff.Unified += text + "Changed, and not captured on one side\n"
		return 0, nil
	case !e.from.isBlob():
		text, oldName = text+"new file mode "+e.to.fullMode()+"\n", "/dev/null"
	case !e.to.isBlob():
		text, newName = text+"deleted file mode "+e.from.fullMode()+"\n", "/dev/null"
	case e.from.perm != e.to.perm:
		text += "old mode " + e.from.fullMode() + "\nnew mode " + e.to.fullMode() + "\n"
	}
	switch {
	case bytes.Equal(before, after):
	case isBinary(before) || isBinary(after):
		text += "Binary files " + oldName + " and " + newName + " differ\n"
	default:
		unified, err := udiff.ToUnifiedDiff(oldName, newName, string(before), udiff.Lines(string(before), string(after)), udiff.DefaultContextLines)
		if err != nil {
			return 0, err
		}
		for _, hunk := range unified.Hunks {
			for _, line := range hunk.Lines {
				switch line.Kind {
				case udiff.Insert:
					diff.Added++
				case udiff.Delete:
					diff.Removed++
				}
			}
		}
		text += unified.String()
	}
	diff.Unified += text
	return len(before) + len(after), nil
}
