package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

func (t fileTools) editTool() Tool {
	return Tool{
		Name:        "edit",
		Description: "Replace text in a file you have read. old_string must match one place exactly, without line numbers.",
		Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"old_string":{"type":"string"},` +
			`"new_string":{"type":"string"},"replace_all":{"type":"boolean"}},"required":["path","old_string","new_string"]}`),
		Subject:      t.pathSubject,
		Run:          WithArguments(t.edit),
		keepsSecrets: true,
	}
}

type editArguments struct {
	Path string
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
	All  bool   `json:"replace_all"`
}

func (t fileTools) edit(ctx context.Context, call Call, args editArguments) (Result, error) {
	d, err := t.openDraft(ctx, args.Path)
	if err != nil {
		return Result{}, err
	}
	if args.Old == "" && d.text == "" {
		return t.save(ctx, call, d, args.New)
	}
	if !d.exists {
		return Result{}, t.explain(ctx, d.path, fs.ErrNotExist)
	}
	// The model may know a secret, as when it wrote the value itself.
	old := t.secrets.Mask(withLF(args.Old))
	replacements, loose, err := findReplacements(d.text, old, withLF(args.New), args.All)
	if err != nil {
		return Result{}, fmt.Errorf("%s is unchanged: %w", t.name(d.path), err)
	}
	for _, r := range replacements {
		if mask := t.maskCutBy(d.text, r); mask != "" {
			return Result{}, fmt.Errorf("%s is unchanged: old_string matches part of %s, which stands for a secret. Match all of it or none", t.name(d.path), mask)
		}
	}
	changed, err := d.apply(replacements)
	if err != nil {
		return Result{}, t.explain(ctx, d.path, err)
	}
	if changed == d.raw {
		return Result{}, fmt.Errorf("%s is unchanged: to change white space alone, copy old_string exactly from a new read", t.name(d.path))
	}
	result, err := t.save(ctx, call, d, changed)
	if err == nil && len(replacements) > 1 {
		result.Text += fmt.Sprintf(" Replaced in %d places.", len(replacements))
	}
	if first := replacements[0]; err == nil && loose {
		result.Text += " old_string matched apart from white space, so the file's indentation was kept:\n" +
			excerpt(d.text[:first.start]+first.text+d.text[first.end:], lineAt(d.text, first.start), countLines(first.text))
	}
	return result, err
}

// maskCutBy returns a mask that a replacement would break, and so lose its
// value, as replacing every API_KEY would.
func (t fileTools) maskCutBy(text string, r replacement) string {
	const longestMask = 200
	for _, edge := range []int{r.start, r.end} {
		from := max(0, edge-longestMask)
		if open := strings.LastIndexByte(text[from:edge], '['); open >= 0 {
			rest := text[from+open : min(len(text), edge+longestMask)]
			if mask := t.secrets.FindMask(rest); mask != "" && strings.HasPrefix(rest, mask) && from+open+len(mask) > edge {
				return mask
			}
		}
	}
	return ""
}

// findReplacements tries the exact text, then the slips that have only one reading.
func findReplacements(text, old, new string, all bool) (found []replacement, loose bool, err error) {
	switch old {
	case "":
		return nil, false, errors.New("old_string is empty. To add text, give a line next to the place as old_string, and repeat it in new_string")
	case new:
		return nil, false, errors.New("old_string and new_string are the same. Put the text that you want in new_string")
	}
	if bare, numbered := withoutLineNumbers(old); numbered && bare != "" && !strings.Contains(text, old) {
		if _, fileHasNumbers := withoutLineNumbers(text); !fileHasNumbers {
			old = bare
			new, _ = withoutLineNumbers(new)
		}
	}
	starts := indexAll(text, old, all)
	for _, start := range starts {
		found = append(found, replacement{start, start + len(old), new})
	}
	if loose = len(found) == 0; loose {
		found = looseReplacements(text, old, new, all)
	}
	switch {
	case len(found) == 0:
		return nil, false, notFound(text, old, new)
	case len(found) > 1 && !all:
		return nil, false, ambiguous(text, found)
	case len(found)*(len(new)-len(old)) > maxEditSize:
		return nil, false, fmt.Errorf("old_string matches %d places, and the file would grow by over %s", len(found), ByteSize(maxEditSize))
	}
	return found, loose, nil
}

// indexAll returns where part starts in text. To replace them all they must not
// overlap. Otherwise a few will do, as they only show that part is not unique.
func indexAll(text, part string, all bool) []int {
	var starts []int
	for from := 0; all || len(starts) <= maxPlacesNamed; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		starts = append(starts, from+at)
		if from += at + 1; all {
			from += len(part) - 1
		}
	}
	return starts
}

// withoutLineNumbers takes off the numbers that read puts before lines, and
// reports whether every line had one.
func withoutLineNumbers(text string) (bare string, all bool) {
	var lines strings.Builder
	all = true
	for line := range strings.Lines(text) {
		number, rest, _ := strings.Cut(line, "\t")
		if _, err := strconv.ParseUint(strings.TrimLeft(number, " "), 10, 32); err != nil || number == line {
			rest, all = line, false
		}
		lines.WriteString(rest)
	}
	return lines.String(), all
}
