package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"freegent/workspace"
	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

// gitVerbs are those that write a config.
var gitVerbs = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bgit\b[^|;&\n]*?\s(checkout|switch|branch|submodule|worktree|config|remote|init|clone)\b`)
})

// copiers would put a link to a draft in their copy of the project.
var copiers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s;&|(])(cp|rsync|tar|zip)\s`) })

// runsGit reports whether a command names one of verbs, which are among gitVerbs.
func runsGit(command, verbs string) bool {
	if !strings.Contains(command, "git") {
		return false
	}
	for _, match := range gitVerbs().FindAllStringSubmatch(command, -1) {
		if strings.Contains(verbs, match[1]) {
			return true
		}
	}
	return false
}

// draftConfigs lets git keep its books. It writes the config to track a branch
// or set a submodule up, so such a command finds a link to a copy there, which
// git follows. Afterwards the harmless changes are carried over. Other commands
// see the file itself, as a copy of the project would keep the link.
func (s *sweeper) draftConfigs(command string, view *helper.View) (after func()) {
	own := ""
	if s.madeRepository.Load() {
		own = filepath.Join(view.Root, ".git")
	}
	if !runsGit(command, "checkout switch branch submodule worktree") && (own == "" || !runsGit(command, "config remote init")) || copiers().MatchString(command) {
		return func() {}
	}
	temp, _ := s.policy.TempDir() // It exists, as the bounds have been made.
	// Both are left for what the command leaves running. Without them git says that it cannot write.
	copies, err := os.MkdirTemp(temp, ".git-")
	if err != nil {
		return func() {}
	}
	view.StandIns = map[string]string{}
	drafts := map[string]policy.ConfigChange{}
	for i, path := range view.Guarded {
		if !isGitConfig(path) || !policy.WithinAny(path, view.Writable) || s.policy.Hidden(path) {
			continue
		}
		draft := filepath.Join(copies, strconv.Itoa(i))
		link := filepath.Join(view.Temp, filepath.Base(copies)+strconv.Itoa(i))
		if config, ok := readKept(path); ok && config.mode.IsRegular() && config.create(draft) == nil && os.Symlink(draft, link) == nil {
			view.StandIns[path] = link
			drafts[draft] = policy.ConfigChange{GitDir: filepath.Dir(path), Root: view.Root, Before: config.content, Plain: filepath.Dir(path) == own}
		}
	}
	return func() {
		for draft, change := range drafts {
			if config, ok := readKept(draft); ok && config.mode.IsRegular() && config.content != change.Before {
				change.After = config.content
				s.carryOver(change)
			}
		}
	}
}

func isGitConfig(path string) bool {
	if filepath.Base(path) != "config" {
		return false
	}
	_, inRepository := helper.Identify(filepath.Dir(path) + "/HEAD")
	return inRepository
}

func (s *sweeper) carryOver(change policy.ConfigChange) {
	path, vetted := change.GitDir+"/config", change.Vetted()
	if vetted != change.After {
		s.notes.add(fmt.Sprintf("Some changes to %s were not kept: they take escalate.", path))
	}
	if vetted == change.Before {
		return
	}
	if err := rewriteConfig(path, change.Before, vetted); err != nil {
		s.notes.add(fmt.Sprintf("The changes to %s were not kept (%v). Make them again.", path, err))
	}
}

// rewriteConfig takes git's lock, but writes in place: a new file would not be guarded from running jobs.
func rewriteConfig(path, before, after string) error {
	if err := (keptFile{mode: 0o600}).create(path + ".lock"); err != nil {
		return err
	}
	defer os.Remove(path + ".lock")
	if now, _ := readKept(path); now.content != before {
		return errors.New("it was changed meanwhile")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return workspace.Overwrite(file, []byte(before), []byte(after))
}
