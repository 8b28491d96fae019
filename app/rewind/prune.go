package rewind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/snapshot"
)

const (
	// DefaultBudget is how much content of earlier states a store keeps.
	DefaultBudget = 1 << 30
	// keptTurns of every session are never pruned.
	keptTurns = 10
)

// Pruned is the room that a store took on disk, and takes now.
type Pruned struct{ Before, After int64 }

// Prune cuts a workspace's store down to budget, oldest turns first.
func (st *Stores) Prune(ctx context.Context, workspace string, budget int64) (Pruned, error) {
	store := st.acquire(workspace)
	defer st.release(store)
	if _, err := os.Stat(store.folder); err != nil {
		return Pruned{}, nil
	}
	before := store.Size()
	err := store.Prune(ctx, budget, func() ([]snapshot.Claim, error) { return st.claims(store.folder) })
	return Pruned{before, store.Size()}, err
}

// RemoveUnused removes the stores that no session belongs to, as far as it can.
func (st *Stores) RemoveUnused(ctx context.Context) {
	folders, _ := os.ReadDir(st.Folder)
	infos, err := st.Sessions.ListAll()
	used := map[string]bool{}
	for _, info := range infos {
		used[st.folderOf(info.Workspace)] = true
	}
	for _, entry := range folders {
		switch folder := filepath.Join(st.Folder, entry.Name()); {
		case err != nil || used[folder] || !entry.IsDir():
		case filepath.Ext(folder) != "":
			os.RemoveAll(folder) // a removal that was interrupted
		default:
			store := snapshot.Open(folder, "", st.Limits)
			_ = store.Prune(ctx, DefaultBudget, func() ([]snapshot.Claim, error) { return st.claims(folder) })
			store.Close()
		}
	}
}

// pruneIfDue looks at most once an hour. A store that can't shrink below the
// budget is not rewritten again until it has grown by half of it.
func (st *Stores) pruneIfDue(ctx context.Context, store *sharedStore, budget int64) {
	note := filepath.Join(store.folder, "pruned")
	info, err := os.Stat(note)
	if err == nil && time.Since(info.ModTime()) < time.Hour {
		return
	}
	text, _ := os.ReadFile(note)
	size, _ := strconv.ParseInt(string(text), 10, 64)
	if err == nil {
		st.RemoveUnused(ctx)
	}
	if store.Size() > max(budget, size+budget/2) {
		pruned, err := st.Prune(ctx, store.workspace, budget/2)
		if errors.Is(err, snapshot.ErrBusy) || ctx.Err() != nil {
			return
		}
		size = pruned.After
	}
	_ = os.WriteFile(note, strconv.AppendInt(nil, size, 10), 0o600)
}

type datedClaim struct {
	snapshot.Claim
	time time.Time
}

// claims has one claim for each turn of each of a store's sessions, newest first.
func (st *Stores) claims(folder string) ([]snapshot.Claim, error) {
	infos, err := st.Sessions.ListAll()
	if err != nil {
		return nil, err
	}
	var dated []*datedClaim
	// A session without a workspace is one that the listing could not read.
	for _, info := range slices.DeleteFunc(infos, func(i protocol.SessionInfo) bool { return i.Workspace != "" && st.folderOf(i.Workspace) != folder }) {
		s, err := st.Sessions.Read(info.ID)
		if err != nil {
			return nil, fmt.Errorf("nothing is pruned while a session can't be read: %w", err)
		}
		dated = append(dated, claimsOf(s)...)
	}
	slices.Reverse(dated)
	slices.SortStableFunc(dated, func(a, b *datedClaim) int { return b.time.Compare(a.time) })
	claims := make([]snapshot.Claim, len(dated))
	for i, claim := range dated {
		claims[i] = claim.Claim
	}
	return claims, nil
}

// claimsOf counts a restore as part of the turn before it.
func claimsOf(s *session.Session) (turns []*datedClaim) {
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
	return turns
}

func last[T any](list []T, count int) []T { return list[max(len(list)-count, 0):] }
