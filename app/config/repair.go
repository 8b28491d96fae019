package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"freegent/workspace"
)

// wrongPair is a key that is no setting, or a value that its setting refuses.
type wrongPair struct {
	path    toml.Key
	raw     any
	problem *Problem
}

// Problems lists what is wrong in the user's file.
func (c *Config) Problems() []*Problem { return c.current.Load().own.problems }

// Unusable reports whether the user's file can be neither read nor edited: it
// is no valid TOML, or not theirs.
func (c *Config) Unusable() bool { return c.current.Load().own.unusable }

// ProblemAt places a message at a setting of the user's file.
func (c *Config) ProblemAt(message string, key ...string) *Problem {
	own := document{text: c.current.Load().own.text}
	return &Problem{c.File, own.lineOf(key), message}
}

// Broken returns the Problems as one error, with what to do about them, or nil.
func (c *Config) Broken() error {
	own := c.current.Load().own
	switch err := own.err(); {
	case err == nil, own.unusable && own.problems[0].Line == 0: // A file that can't be read says its own cure.
		return err
	case slices.ContainsFunc(own.problems, func(p *Problem) bool { return c.Correction(p) != "" }):
		return fmt.Errorf("%w\nCorrect the file, or let `freegent doctor --fix` do it", err)
	default:
		return fmt.Errorf("%w\nCorrect the file: `freegent config validate` checks it, and `freegent docs settings` lists the settings", err)
	}
}

// Correction returns what Correct would write to end a problem, or "" if it is
// not plain what was meant.
func (c *Config) Correction(problem *Problem) string {
	own := c.current.Load().own
	for _, wrong := range own.wrong {
		if wrong.problem == problem {
			_, correction := own.corrected(wrong)
			return correction
		}
	}
	return ""
}

// Correct ends each problem that has a Correction, after saving a copy of the
// file. It says what it did, a line for each.
func (c *Config) Correct() (done []string, err error) {
	err = rewrite(c.File, c.readFile, func(before string) (string, error) {
		d := parseDocument(c.File, before, false)
		for at := 0; at < len(d.wrong); at++ {
			if text, correction := d.corrected(d.wrong[at]); correction != "" {
				done = append(done, fmt.Sprintf("Replaced %s with %s.", d.wrong[at].path, correction))
				d, at = parseDocument(c.File, text, false), -1
			}
		}
		if len(done) == 0 {
			return before, nil
		}
		backup, err := workspace.BackUp(c.File)
		done = append(done, "The file as it was is in "+backup+".")
		return d.text, err
	})
	if err != nil {
		return nil, err
	}
	_ = c.Reload() // Problems lists what is left.
	return done, nil
}

// SetAside renames the user's file, and starts an empty one.
func (c *Config) SetAside() (string, error) {
	aside := workspace.BackupName(c.File)
	if err := os.Rename(c.File, aside); err != nil {
		return "", fmt.Errorf("cannot rename %s: %w", c.File, errors.Unwrap(err))
	}
	return aside, c.Create()
}

// Create makes the user's file, empty, if there is none.
func (c *Config) Create() error {
	if err := os.MkdirAll(filepath.Dir(c.File), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(c.File, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(file.Close(), c.Reload())
}

// corrected returns the text with one pair put right, and a description of the new pair.
func (d *document) corrected(wrong wrongPair) (text, correction string) {
	row, key := meant(wrong.path)
	// What a command may do, and what runs outside the sandbox, is never guessed.
	if row == nil || key[0] == "sandbox" || key[0] == "mcp" && key[len(key)-1] == "command" {
		return "", ""
	}
	meaning, err := row.convert(wrong.raw)
	if typed, isText := wrong.raw.(string); err != nil && isText {
		meaning, err = row.parse(typed)
	}
	if err != nil || slices.ContainsFunc(d.values, func(v value) bool { return slices.Equal(v.key, key) }) {
		return "", ""
	}
	text = d.text
	if from := canonical(wrong.path); !slices.Equal(from, key) {
		text = rename(text, from, key)
	}
	text = edit(text, key, meaning)
	after := parseDocument(d.file, text, false)
	// Past maxProblems, one that was not listed takes the place of this one.
	if after.unusable || len(after.problems) >= len(d.problems) && len(d.problems) < maxProblems ||
		slices.ContainsFunc(after.wrong, func(w wrongPair) bool { return slices.Equal(w.path, wrong.path) }) {
		return "", ""
	}
	if row.hidden {
		return text, key.String()
	}
	return text, key.String() + " = " + encode(meaning)
}

// meant returns the one setting that path is, is a slip for, or would be above the first table.
func meant(path toml.Key) (row *setting, key toml.Key) {
	if row, key = find(path); row != nil {
		return row, key
	}
	given := strings.ToLower(path.String())
	for i := range table {
		candidate := table[i].keyLike(path)
		name := strings.ToLower(candidate.String())
		if len(candidate) != len(path) || !isSlip(given, name) {
			continue
		}
		if row != nil {
			return nil, nil
		}
		row, key = &table[i], candidate
	}
	plain, plainKey := find(path[len(path)-1:])
	switch {
	case plain == nil:
		return row, key
	case row == nil && plain.key != "models": // Under [providers.lab] it would mean lab's own.
		return plain, plainKey
	}
	return nil, nil
}

// isSlip allows one wrong letter, or two that are swapped. Any more, and mode would be models.
func isSlip(given, name string) bool {
	if len(given) > len(name)+1 {
		return false
	}
	distance := editDistance(given, name)
	return distance == 1 || distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(given))), slices.Sorted(slices.Values([]byte(name))))
}

// rename respells a pair's key where it stands, or removes a pair that belongs in another table.
func rename(text string, from, to toml.Key) string {
	for _, s := range scan(text) {
		if !s.header && slices.Equal(s.key, from) && len(from) == len(to) && hasPrefix(to, s.table) {
			line := text[s.start:s.value]
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			return text[:s.start] + indent + to[len(s.table):].String() + " = " + text[s.value:]
		}
	}
	text = edit(text, from, nil)
	// A misspelt header would still be a problem once its table is empty.
	statements := scan(text)
	for at, s := range statements {
		_, known := find(s.key)
		if s.header && known == nil && hasPrefix(from, s.key) && (at+1 == len(statements) || statements[at+1].header) {
			return text[:s.start] + strings.TrimLeft(text[s.valueEnd:], " \t")
		}
	}
	return text
}
