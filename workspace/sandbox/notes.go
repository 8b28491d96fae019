package sandbox

import (
	"slices"
	"sync"
)

const maxNotes = 6

// notes wait for the next result that the model gets.
type notes struct {
	mu    sync.Mutex
	texts []string
}

func (n *notes) add(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.texts, text) {
		n.texts = append(n.texts[max(0, len(n.texts)-maxNotes+1):], text)
	}
}

func (n *notes) remove(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.texts = slices.DeleteFunc(n.texts, func(other string) bool { return other == text })
}

func (n *notes) any() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.texts) > 0
}

func (n *notes) take() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	texts := n.texts
	n.texts = nil
	return texts
}
