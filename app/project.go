package app

import (
	"sync"

	"freegent/app/browse"
	"freegent/app/secrets"
	"freegent/workspace"
)

// project is what the tasks in one folder share.
type project struct {
	root    string
	watcher *workspace.Watcher
	finder  *browse.Finder
	masker  *secrets.Masker
	// checkpoints belongs to history.go.
	checkpoints checkpoints
	tasks       int
}

type projects struct {
	mu   sync.Mutex
	open map[string]*project
}

func (ps *projects) acquire(root string) *project {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.open[root]
	if p == nil {
		p = &project{root: root, watcher: workspace.NewWatcher(root), finder: &browse.Finder{Root: root}, masker: secrets.NewMasker(root)}
		if ps.open == nil {
			ps.open = map[string]*project{}
		}
		ps.open[root] = p
	}
	p.tasks++
	return p
}

func (ps *projects) release(p *project) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if p.tasks--; p.tasks == 0 {
		delete(ps.open, p.root)
		p.watcher.Close()
	}
}

// crowded reports whether more tasks are open than one person has windows.
func (ps *projects) crowded() bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	tasks := 0
	for _, p := range ps.open {
		tasks += p.tasks
	}
	return tasks > 9
}
