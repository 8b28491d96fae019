package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

// sweeper guards what does not exist yet, which no mount can, by moving it
// aside once a command has made it. It removes nothing, as the user may have
// made the file at the same time.
type sweeper struct {
	notes *notes

	mu sync.Mutex
	// redirects are missing commondir files, by which git would take its hooks
	// and config from elsewhere. No user makes one, so they are always swept.
	redirects []string
	writable  []string
}

// before returns what to call when the command has ended. During a job's long
// life the user may well make the same files, so a job has only its redirects swept.
func (s *sweeper) before(view *helper.View, absent []string, job bool) (after func()) {
	absent = slices.DeleteFunc(absent, func(path string) bool { return !policy.WithinAny(path, view.Writable) || inRemovedRepository(path) })
	dotGit := filepath.Join(view.Root, ".git")
	_, hadRepository := helper.Identify(dotGit)
	mayInit := !hadRepository && policy.WithinAny(dotGit, view.Writable)

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range absent {
		if strings.HasSuffix(path, "/.git/commondir") && !slices.Contains(s.redirects, path) {
			s.redirects = append(s.redirects, path)
			s.writable = append(s.writable, filepath.Dir(path))
		}
	}
	return func() {
		s.sweepRedirects()
		if job {
			return
		}
		s.setAside(view.Writable, absent...)
		if mayInit {
			s.vetRepository(dotGit, view.Writable)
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

// vetRepository leaves a repository that a command has made with nothing that git would run.
func (s *sweeper) vetRepository(dotGit string, writable []string) {
	unsafe, config := policy.VetRepository(dotGit)
	s.setAside(writable, unsafe...)
	if config == nil {
		return
	}
	// Exclusive, so that it follows no link that a process left behind has put there.
	if file, err := os.OpenFile(dotGit+"/config", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		defer file.Close()
		if _, err := file.Write(config); err == nil {
			s.notes.add("The new .git/config keeps only the plain settings, such as remotes and the user's name.")
		}
	}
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
		aside := path + ".blocked-" + strings.ToLower(rand.Text()[:4])
		if err := os.Rename(path, aside); err != nil {
			s.notes.add(fmt.Sprintf("Commands may not set up %s, and it could not be moved aside (%v). Tell the user.", path, err))
		} else {
			s.notes.add(fmt.Sprintf("Commands may not set up %s, so it was renamed to %s. If it is wanted, ask the user.", path, filepath.Base(aside)))
		}
	}
}
