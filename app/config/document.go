package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/BurntSushi/toml"

	"freegent/app/config/tomlscan"
)

// Problem is something wrong in a file of the user's.
type Problem struct {
	File string
	// Line is zero where the problem is with the whole file.
	Line    int
	Message string
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// value is a setting that a file gives.
type value struct {
	key     toml.Key
	setting *setting
	value   any
	file    string
}

// document is what a configuration file says.
type document struct {
	file, text string
	project    bool
	values     []value
	problems   []*Problem
	// unusable is set if none of it could be read.
	unusable bool
	// wrong are the pairs that the problems are about.
	wrong []wrongPair
	// statements are found only when a problem needs its line.
	statements []statement
}

// parseDocument keeps every value that is right, and lists what is not.
func parseDocument(file, text string, project bool) *document {
	d := &document{file: file, text: text, project: project}
	tree, problem := parseTree(file, text)
	if problem != nil {
		d.problems, d.unusable = []*Problem{problem}, true
		return d
	}
	d.readTable(nil, tree)
	slices.SortStableFunc(d.problems, func(a, b *Problem) int { return cmp.Compare(a.Line, b.Line) })
	return d
}

func (d *document) err() (err error) {
	for _, problem := range d.problems {
		err = errors.Join(err, problem)
	}
	return err
}

func parseTree(file, text string) (map[string]any, *Problem) {
	if line := tomlscan.TooDeep(text); line > 0 {
		return nil, &Problem{file, line, "keys or brackets are nested too deeply"}
	}
	tree := map[string]any{}
	_, err := toml.Decode(text, &tree)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, &Problem{file, syntax.Position.Line, "not valid TOML: " + syntax.Message}
	} else if err != nil {
		return nil, &Problem{file, 0, err.Error()}
	}
	return tree, nil
}

// maxProblems bounds the work on a file that is no configuration at all.
const maxProblems = 10

func (d *document) readTable(path toml.Key, tree map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if len(d.problems) >= maxProblems {
			return
		}
		path := append(slices.Clip(path), name)
		row, key := find(path)
		inner, isTable := tree[name].(map[string]any)
		switch {
		case row != nil:
			d.readValue(path, key, row, tree[name])
		case isTable && (key != nil || len(inner) > 0 && len(path) < 4):
			d.readTable(path, inner)
			if len(key) == 2 && key[0] == "mcp" {
				d.checkServer(path, inner)
			}
		case key != nil:
			d.report(path, fmt.Sprintf("%s must be a table, with settings such as %s", path, nearest(path)))
		default:
			d.report(path, unknownKey(path).Error())
			d.wrong = append(d.wrong, wrongPair{path, tree[name], d.problems[len(d.problems)-1]})
		}
	}
}

func (d *document) readValue(path, key toml.Key, row *setting, raw any) {
	converted, err := row.convert(raw)
	switch {
	case d.project && !row.project:
		d.report(path, fmt.Sprintf("a repository can't set %s, so it is ignored", key))
	case err != nil:
		d.report(path, fmt.Sprintf("%s %v", key, err))
		d.wrong = append(d.wrong, wrongPair{path, raw, d.problems[len(d.problems)-1]})
	default:
		d.values = append(d.values, value{key, row, converted, d.file})
	}
}

func (d *document) checkServer(path toml.Key, server map[string]any) {
	if server["command"] != nil && server["url"] != nil {
		d.report(path, fmt.Sprintf("%s has both a command and a url: keep one", path))
	}
}

func (d *document) report(path toml.Key, message string) {
	d.problems = append(d.problems, &Problem{d.file, d.lineOf(path), message})
}

// lineOf returns the first line that has to do with path, or zero.
func (d *document) lineOf(path toml.Key) int {
	if d.statements == nil {
		d.statements = scan(d.text)
	}
	key := canonical(path)
	for _, s := range d.statements {
		if hasPrefix(s.key, key) || !s.header && hasPrefix(key, s.key) {
			return s.line
		}
	}
	return 0
}

// assign stores a value in the field or map entry of target that key names.
func assign(target reflect.Value, key toml.Key, value any) {
	switch {
	case len(key) == 0:
		target.Set(reflect.ValueOf(value))
	case target.Kind() == reflect.Map:
		if target.IsNil() {
			target.Set(reflect.MakeMap(target.Type()))
		}
		name, entry := reflect.ValueOf(key[0]), reflect.New(target.Type().Elem()).Elem()
		if known := target.MapIndex(name); known.IsValid() {
			entry.Set(known)
		}
		assign(entry, key[1:], value)
		target.SetMapIndex(name, entry)
	default:
		for field, inner := range target.Fields() {
			if field.Anonymous {
				assign(inner, key, value)
			} else if field.Tag.Get("key") == key[0] {
				assign(inner, key[1:], value)
				return
			}
		}
	}
}
