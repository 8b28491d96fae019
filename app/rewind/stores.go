package rewind

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path/filepath"
	"sync"

	"freegent/app/session"
	"freegent/snapshot"
)

// Stores is the folder of all checkpoint stores, with one for each workspace.
// Without a Folder, no checkpoints are taken.
type Stores struct {
	Folder   string
	Sessions session.Store
	// Home is the user's home folder, which is never captured whole.
	Home string
	// Limits default to snapshot.DefaultLimits.
	Limits snapshot.Limits

	mu   sync.Mutex
	open map[string]*sharedStore
}

// sharedStore serves all of a workspace's sessions in this process, so that they share one watcher.
type sharedStore struct {
	*snapshot.Store
	workspace, folder string
	users             int
}

func (st *Stores) folderOf(workspace string) string {
	sum := sha256.Sum256([]byte(workspace))
	return filepath.Join(st.Folder, hex.EncodeToString(sum[:8]))
}

func (st *Stores) acquire(workspace string) *sharedStore {
	if st.Folder == "" {
		return nil
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.open == nil {
		st.open = map[string]*sharedStore{}
	}
	if st.Limits == (snapshot.Limits{}) {
		st.Limits = snapshot.DefaultLimits()
	}
	store := st.open[workspace]
	if store == nil {
		folder := st.folderOf(workspace)
		store = &sharedStore{Store: snapshot.Open(folder, workspace, st.Limits), workspace: workspace, folder: folder}
		store.Exclude = []string{st.Folder, st.Sessions.Folder}
		st.open[workspace] = store
	}
	store.users++
	return store
}

func (st *Stores) release(store *sharedStore) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if store.users--; store.users == 0 {
		delete(st.open, store.workspace)
		store.Close()
	}
}

// refuses says why a folder is never captured whole, if that is so.
func (st *Stores) refuses(workspace string) error {
	if home, _ := filepath.EvalSymlinks(st.Home); workspace == home || workspace == "/" {
		return errors.New("the workspace is the home folder or /")
	}
	return nil
}
