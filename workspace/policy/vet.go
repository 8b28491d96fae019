package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Git settings that name nothing to run.
const (
	// bookkeeping is what git itself writes down as branches and submodules come and go.
	bookkeeping   = "branch.remote branch.merge branch.rebase submodule.url submodule.active core.worktree"
	plainSettings = bookkeeping + ` core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase
		core.precomposeunicode core.symlinks core.autocrlf core.eol core.sparsecheckout core.sparsecheckoutcone
		extensions.objectformat extensions.refstorage extensions.partialclone lfs.repositoryformatversion
		user.name user.email commit.gpgsign init.defaultbranch pull.rebase pull.ff push.default
		remote.url remote.fetch remote.tagopt remote.promisor remote.partialclonefilter`
)

// These match lines only as git writes them, so that git cannot read one another way.
var (
	sectionLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[([a-zA-Z]+)(?: "[^"\\]*")?\]$`) })
	settingLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-zA-Z]+) = ([^\\]*)$`) })
)

// ConfigChange is a command's change to a repository's config.
type ConfigChange struct {
	GitDir, Root  string
	Before, After string
	// Plain allows all settings that name nothing to run, and not just git's bookkeeping.
	Plain bool
}

// Vetted returns After without what the command may not change. Every other line stays as written.
func (c ConfigChange) Vetted() string {
	before := c.lines(c.Before)
	known := map[string]bool{}
	for _, line := range before {
		known[line.meaning] = true
	}
	var kept strings.Builder
	for _, line := range c.lines(c.After) {
		if line.meaning == "" || known[line.meaning] {
			kept.WriteString(line.text)
		}
	}
	if !slices.Equal(fixed(c.lines(kept.String())), fixed(before)) {
		return c.Before
	}
	return kept.String()
}

type configLine struct {
	text string
	// meaning is the line with its section. It is empty for a line that may come and go.
	meaning string
}

func (c ConfigChange) lines(config string) (lines []configLine) {
	var header, section string
	continued := false
	for text := range strings.Lines(config) {
		bare := strings.Trim(text, " \t\r\n")
		free, continues := false, strings.HasSuffix(bare, `\`)
		switch match := sectionLine().FindStringSubmatch(bare); {
		case continued, continues, match == nil && strings.HasPrefix(bare, "["):
			header, section = header+"\n"+bare, ""
		case match != nil:
			if header, section, free = bare, strings.ToLower(match[1]), true; section == "branch" {
				header = section // Its lines follow a branch that is renamed.
			}
		default:
			free = bare == "" || c.allows(section, bare)
		}
		line := configLine{text: text}
		if !free {
			line.meaning = header + "\x00" + bare
		}
		lines, continued = append(lines, line), continues
	}
	return lines
}

// fixed lists the lines that have to stay, in order. A branch's go with the branch.
func fixed(lines []configLine) (meanings []string) {
	for _, line := range lines {
		if line.meaning != "" && !strings.HasPrefix(line.meaning, "branch\x00") {
			meanings = append(meanings, line.meaning)
		}
	}
	return meanings
}

func (c ConfigChange) allows(section, line string) bool {
	match := settingLine().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	key, value, allowed := section+"."+strings.ToLower(match[1]), match[2], bookkeeping
	if c.Plain {
		allowed = plainSettings
	}
	switch key {
	case "branch.remote":
		// Any other word would be taken for an address.
		return c.Plain || value == "." || strings.Contains(c.Before, `[remote "`+value+`"]`)
	case "core.worktree":
		return strings.Contains(c.GitDir, "/modules/") && !strings.ContainsAny(value, `"#;`) && Within(from(c.GitDir, strings.TrimSpace(value)), c.Root)
	}
	return slices.Contains(strings.Fields(allowed), key)
}
