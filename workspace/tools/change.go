package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/transform"
)

// maxEditSize is the largest file that can be changed, as that is done in memory.
const maxEditSize = 16 << 20

// draft is a file that is about to change. Its view is masked, so that an edit
// can neither probe a secret nor cut into one.
type draft struct {
	view
	path    string
	exists  bool
	content []byte
	decoded string
}

func (t fileTools) openDraft(ctx context.Context, given string) (*draft, error) {
	if strings.TrimSpace(given) == "" || strings.HasSuffix(given, "/") {
		return nil, errors.New("path must name a file")
	}
	path, err := t.paths.CheckWrite(ctx, given)
	if err != nil {
		return nil, err
	}
	d := &draft{path: path}
	if err := t.load(d); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, t.explain(ctx, path, err)
	}
	return d, nil
}

func (t fileTools) load(d *draft) error {
	file, info, err := openFile(d.path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.Size() > maxEditSize {
		return fmt.Errorf("has %s, and this tool changes files of up to %s. Use a shell command", ByteSize(info.Size()), ByteSize(maxEditSize))
	}
	if d.content, err = readAll(file, info.Size(), maxEditSize); err != nil {
		return err
	}
	decoded, _, _ := transform.Bytes(decoder(), d.content)
	d.exists, d.decoded = true, string(decoded)
	if again, err := encodeLike(d.content, d.decoded); err != nil || isBinary(decoded) || !bytes.Equal(again, d.content) {
		return errBinary
	}
	t.secrets.Learn(d.path)
	d.view = newView(t.secrets.Mask(d.decoded))
	if len(d.content) == 0 { // there is nothing to read, and nothing to lose
		return nil
	}
	return t.mustHaveSeen(d.path, d.content)
}

// save makes changed, a new version of the draft's raw text, the file's content.
func (t fileTools) save(ctx context.Context, call Call, d *draft, changed string) (Result, error) {
	name := t.name(d.path)
	if strings.Count(changed, cutLineMark) > strings.Count(d.raw, cutLineMark) {
		return Result{}, fmt.Errorf("%s is unchanged: the new text has a line that read cut short, and would lose the rest of it. Use edit on a part of that line", name)
	}
	restored, err := t.secrets.Restore(d.decoded, changed)
	if err != nil {
		return Result{}, fmt.Errorf("%s is unchanged: %w", name, err)
	}
	content, err := encodeLike(d.content, restored)
	if err != nil {
		return Result{}, t.explain(ctx, d.path, err)
	}
	if d.exists && bytes.Equal(content, d.content) {
		return Result{Text: name + " already has this content."}, nil
	}
	err = call.Bracket(ctx, []string{d.path}, func() (err error) {
		if d.exists {
			err = rewriteFile(d.path, d.content, content)
		} else {
			err = createFile(d.path, content)
		}
		if err != nil {
			return t.explain(ctx, d.path, err)
		}
		t.remember(d.path, content)
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	t.secrets.Learn(d.path)
	return describeChange(name, d, newView(changed).text), nil
}

func describeChange(name string, d *draft, after string) Result {
	from := "a/" + name
	if !d.exists {
		from = "/dev/null"
	}
	var result Result
	edits := udiff.Lines(d.text, after)
	for _, edit := range edits {
		result.Removed += countLines(d.text[edit.Start:edit.End])
		result.Added += countLines(edit.New)
	}
	result.Diff, _ = udiff.ToUnified(from, "b/"+name, d.text, edits, udiff.DefaultContextLines)
	result.Text = fmt.Sprintf("Changed %s: +%d -%d lines.", name, result.Added, result.Removed)
	if !d.exists {
		result.Text = fmt.Sprintf("Created %s: %s.", name, plural(result.Added, "line"))
	}
	return result
}

func countLines(text string) int {
	if text == "" || text[len(text)-1] == '\n' {
		return strings.Count(text, "\n")
	}
	return strings.Count(text, "\n") + 1
}
