package rewind

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"freegent/app/session"
	"freegent/snapshot"
)

const (
	// DefaultBudget is how much content of earlier states a store keeps.
	DefaultBudget = 1 << 30
	// keptTurns of every session are never pruned.
	keptTurns = 10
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

// Prune cuts a workspace's store down to budget, oldest turns first, and
// returns the room that it takes before and after.
func (st *Stores) Prune(ctx context.Context, workspace string, budget int64) (before, after int64, err error) {
	store := st.acquire(workspace)
	defer st.release(store)
	if _, err := os.Stat(store.folder); err != nil {
		return 0, 0, nil
	}
	before = store.Size()
	err = store.Prune(ctx, budget, func() ([]snapshot.Claim, error) { return st.claims(workspace) })
	return before, store.Size(), err
}

// pruneIfDue looks at most once an hour. A store that can't shrink below the
// budget is not rewritten again until it has grown by half of it.
func (st *Stores) pruneIfDue(ctx context.Context, store *sharedStore) {
	note := filepath.Join(store.folder, "pruned")
	if info, err := os.Stat(note); err == nil && time.Since(info.ModTime()) < time.Hour {
		return
	}
	text, _ := os.ReadFile(note)
	size, _ := strconv.ParseInt(string(text), 10, 64)
	if store.Size() > max(DefaultBudget, size+DefaultBudget/2) {
		_, after, err := st.Prune(ctx, store.workspace, DefaultBudget)
		if errors.Is(err, snapshot.ErrBusy) || ctx.Err() != nil {
			return
		}
		size = after
	}
	_ = os.WriteFile(note, strconv.AppendInt(nil, size, 10), 0o600)
}

// claims has one claim for each turn of each session, newest first. A restore
// belongs to the turn before it.
func (st *Stores) claims(workspace string) ([]snapshot.Claim, error) {
	infos, err := st.Sessions.List(workspace)
	if err != nil {
		return nil, err
	}
	type datedClaim struct {
		snapshot.Claim
		time time.Time
	}
	var dated []*datedClaim
	for _, info := range infos {
		s, err := st.Sessions.Read(info.ID)
		if err != nil {
			return nil, fmt.Errorf("nothing is pruned while a session can't be read: %w", err)
		}
		var turns []*datedClaim
		byStart := map[int]*datedClaim{}
		for _, entry := range s.Entries() {
			if entry.StartsTurn() || turns == nil {
				turns = append(turns, &datedClaim{})
				byStart[entry.ID] = turns[len(turns)-1]
			}
			turn, files, restore := turns[len(turns)-1], filesOf(entry), restoreOf(entry)
			turn.time = entry.Time
			for _, tree := range []snapshot.Tree{files.Begin, files.From, files.To, restore.From, restore.To} {
				if tree != "" {
					turn.Trees = append(turn.Trees, tree)
				}
			}
		}
		// The last turns that were taken, and the last that /rewind would take back.
		for _, turn := range last(turns, keptTurns) {
			turn.Always = true
		}
		for _, start := range last(turnStarts(s.Branch()), keptTurns) {
			byStart[start.ID].Always = true
		}
		dated = append(dated, turns...)
	}
	slices.Reverse(dated)
	slices.SortStableFunc(dated, func(a, b *datedClaim) int { return b.time.Compare(a.time) })
	claims := make([]snapshot.Claim, len(dated))
	for i, claim := range dated {
		claims[i] = claim.Claim
	}
	return claims, nil
}

func last[T any](list []T, count int) []T { return list[max(len(list)-count, 0):] }
