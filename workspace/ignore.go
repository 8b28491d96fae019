package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Ignore is the ignore rules in force inside one folder. It never changes, so
// goroutines may share it.
type Ignore struct {
	// files names the ignore files that a folder may hold, weakest first.
	files []string
	rules *ruleFile
}

// ruleFile is one file's patterns, which outrank those of weaker.
type ruleFile struct {
	weaker   *ruleFile
	prefix   string // its folder, ending in a slash
	patterns []pattern
}

// GitIgnore returns git's rules inside root: the user's default excludes file,
// and in a repository its info/exclude and each .gitignore from its top down.
func GitIgnore(root string) Ignore { return ignoreAt(root, ".gitignore") }

// SearchIgnore is GitIgnore with .ignore files too, which hide files from searches only.
func SearchIgnore(root string) Ignore { return ignoreAt(root, ".gitignore", ".ignore") }

func ignoreAt(root string, files ...string) Ignore {
	blank := Ignore{files: files}
	if repository, ok := FindRepository(root); ok {
		// A project that the surrounding repository ignores, as one that holds
		// dotfiles does, is no part of it.
		if rules, ignored := blank.atTop(repository).descend(repository.Root, root); !ignored {
			return rules
		}
	}
	return blank.with(root, readText(userExcludesFile(), 0)).withFilesOf(root, nil)
}

func userExcludesFile() string {
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		return filepath.Join(config, "git", "ignore")
	}
	return filepath.Join("/", os.Getenv("HOME"), ".config", "git", "ignore")
}

// atTop starts afresh, as the rules of one repository don't reach into another.
func (ig Ignore) atTop(repository Repository) Ignore {
	return Ignore{files: ig.files}.
		with(repository.Root, readText(userExcludesFile(), 0)).
		with(repository.Root, readText(filepath.Join(repository.CommonDir, "info", "exclude"), 0)).
		withFilesOf(repository.Root, nil)
}

// Enter returns the rules inside dir, an absolute path to a subfolder of the
// present one. If holds is not nil, it tells which names are worth opening.
func (ig Ignore) Enter(dir string, holds func(name string) bool) Ignore {
	if holds == nil || holds(".git") {
		if repository, ok := repositoryAt(dir); ok {
			return ig.atTop(repository)
		}
	}
	return ig.withFilesOf(dir, holds)
}

// descend enters each folder on the way from one down to another, and reports
// whether any of them is ignored.
func (ig Ignore) descend(from, to string) (_ Ignore, ignored bool) {
	for name := range strings.SplitSeq(strings.TrimPrefix(to, from), "/") {
		if name != "" {
			from = filepath.Join(from, name)
			ignored = ignored || ig.Ignores(from, true)
			ig = ig.Enter(from, nil)
		}
	}
	return ig, ignored
}

func (ig Ignore) withFilesOf(dir string, holds func(string) bool) Ignore {
	for _, name := range ig.files {
		if holds == nil || holds(name) {
			ig = ig.with(dir, readText(filepath.Join(dir, name), syscall.O_NOFOLLOW))
		}
	}
	return ig
}

func (ig Ignore) with(dir, text string) Ignore {
	var patterns []pattern
	for line := range strings.SplitSeq(text, "\n") {
		if p, ok := parsePattern(line); ok {
			patterns = append(patterns, p)
		}
	}
	if patterns != nil {
		slices.Reverse(patterns) // the last match decides
		ig.rules = &ruleFile{ig.rules, strings.TrimSuffix(dir, "/") + "/", patterns}
	}
	return ig
}

// Ignores takes the absolute path of an entry of the present folder. A link to
// a folder does not count as a folder.
func (ig Ignore) Ignores(path string, folder bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for file := ig.rules; file != nil; file = file.weaker {
		below := strings.TrimPrefix(path, file.prefix)
		for i := range file.patterns {
			if p := &file.patterns[i]; p.matches(below, name, folder) {
				return !p.negated
			}
		}
	}
	return false
}

// OuterRules rewrites the rules that reach into a subfolder from above it, as
// an ignore file for the subfolder itself. It leaves out those that have a
// wildcard in the path to there.
func (r Repository) OuterRules(dir string) string {
	var rules strings.Builder
	rest, at := strings.TrimPrefix(strings.TrimPrefix(dir, r.Root), "/")+"/", r.Root
	add := func(text string) {
		for line := range strings.Lines(text + "\n") {
			pattern := strings.TrimPrefix(line, "!")
			if below, ok := strings.CutPrefix(strings.TrimPrefix(pattern, "/"), rest); ok {
				rules.WriteString(line[:len(line)-len(pattern)] + "/" + below)
			} else if strings.HasPrefix(pattern, "**/") || !strings.Contains(strings.TrimRight(pattern, "/ \r\n"), "/") {
				rules.WriteString(line)
			}
		}
	}
	add(readText(filepath.Join(r.CommonDir, "info", "exclude"), 0))
	for rest != "" {
		add(readText(filepath.Join(at, ".gitignore"), syscall.O_NOFOLLOW))
		name, below, _ := strings.Cut(rest, "/")
		at, rest = filepath.Join(at, name), below
	}
	return rules.String()
}
