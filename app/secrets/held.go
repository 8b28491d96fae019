package secrets

import "sync"

// Held keeps secrets in memory alone. It is safe for concurrent use.
type Held struct {
	mu  sync.Mutex
	all []Stored
}

// Put is as the Store's.
func (h *Held) Put(secret Stored, value string) error {
	if err := secret.setValue(value); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.all = with(h.all, secret)
	return nil
}

// Over adds the held secrets to stored, in place of any of their names.
func (h *Held) Over(stored []Stored) []Stored {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, secret := range h.all {
		stored = with(stored, secret)
	}
	return stored
}
