package app

import (
	"os"
	"sync"

	"freegent/app/config"
)

// scratch is the data folder of the ephemeral sessions, while there are any.
type scratch struct {
	mu     sync.Mutex
	folder string
	users  int
}

func (s *scratch) acquire() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		if s.folder, err = os.MkdirTemp("", "freegent-exec-"); err != nil {
			return err
		}
	}
	s.users++
	return nil
}

func (s *scratch) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 {
		os.RemoveAll(s.folder)
	}
}

func (s *scratch) in(folders config.Folders) config.Folders {
	s.mu.Lock()
	defer s.mu.Unlock()
	folders.Data = s.folder
	return folders
}

// storage returns the folders in which the task's sessions and checkpoints are kept.
func (t *task) storage() config.Folders {
	if t.options.Ephemeral {
		return t.engine.scratch.in(t.config.Folders)
	}
	return t.config.Folders
}
