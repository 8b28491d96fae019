package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

const asideMark = ".blocked-"

// sweeper guards what no mount can, such as what does not exist yet, by moving
// it aside once a command has made it. It removes nothing, as the user may have
// made the file at the same time.
type sweeper struct {
	policy *policy.Policy
	notes  *notes

	mu sync.Mutex
	// redirects are missing commondir files, by which git would take its hooks
	// and config from elsewhere. No user makes one, so they are always swept.
	redirects []string
	writable  []string
	// madeRepository is set once a command has made the workspace's.
	madeRepository atomic.Bool
}

// before returns what to call when the command has ended. During a job's long
// life the user may well make the same files, so a job has only its redirects swept.
func (s *sweeper) before(command Command, level helper.Level, view *helper.View, absent []string) (after func()) {
	if command.Permit.ReadOnly {
		return s.sweepRedirects
	}
	absent = slices.DeleteFunc(absent, func(path string) bool { return !policy.WithinAny(path, view.Writable) || inRemovedRepository(path) })
	steps := []func(){s.sweepRedirects}
	if level == helper.Namespaces {
		steps = append(steps, s.draftConfigs(command.Text, view))
	}
	if command.Input == nil {
		steps = append(steps, func() { s.setAside(view.Writable, absent...) }, s.watchRepositories(command.Text, view))
		if level == helper.Partial {
			steps = append(steps, s.watch(view, view.Guarded))
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range absent {
		if strings.HasSuffix(path, "/.git/commondir") && !slices.Contains(s.redirects, path) {
			s.redirects = append(s.redirects, path)
			s.writable = append(s.writable, filepath.Dir(path))
		}
	}
	return func() {
		for _, step := range steps {
			step()
		}
	}
}

// inRemovedRepository lets a command clone anew what the user has removed.
func inRemovedRepository(path string) bool {
	_, hasFolder := helper.Identify(filepath.Dir(path))
	return !hasFolder && strings.Contains(path+"/", "/.git/")
}

func (s *sweeper) sweepRedirects() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setAside(s.writable, s.redirects...)
}

func (s *sweeper) setAside(writable []string, paths ...string) {
	for _, path := range paths {
		if _, made := helper.Identify(path); !made {
			continue
		}
		// The command may have made the way there a link.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || !policy.WithinAny(dir, writable) {
			continue
		}
		aside := path + asideMark + strings.ToLower(rand.Text()[:4])
		if err := os.Rename(path, aside); err != nil {
			s.notes.add(fmt.Sprintf("Commands may not set up %s, and it could not be moved aside (%v). Tell the user.", path, err))
		} else {
			s.notes.add(fmt.Sprintf("Commands may not set up %s, so it was renamed to %s. If it is wanted, ask the user.", path, filepath.Base(aside)))
		}
	}
}
