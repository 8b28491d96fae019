package rewind

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"freegent/snapshot"
)

// Condition is how a workspace's checkpoints stand.
type Condition struct {
	snapshot.Damage
	Folder string
	// Size is zero if there are none.
	Size int64
}

// Verify reads the checkpoints that are never pruned: those of each session's last turns.
func (st *Stores) Verify(ctx context.Context, workspace string) (Condition, error) {
	return st.examine(ctx, workspace, (*snapshot.Store).Verify)
}

// Mend repairs what the workspace's present files allow.
func (st *Stores) Mend(ctx context.Context, workspace string) (Condition, error) {
	if err := st.refuses(workspace); err != nil {
		return Condition{}, err
	}
	return st.examine(ctx, workspace, (*snapshot.Store).Mend)
}

func (st *Stores) examine(ctx context.Context, workspace string, how func(*snapshot.Store, context.Context, func() ([]snapshot.Tree, error)) (snapshot.Damage, error)) (Condition, error) {
	store := st.acquire(workspace)
	defer st.release(store)
	if _, err := os.Stat(store.folder); errors.Is(err, fs.ErrNotExist) {
		return Condition{}, nil
	}
	damage, err := how(store.Store, ctx, func() (trees []snapshot.Tree, _ error) {
		infos, err := st.Sessions.ListWithSubtasks(workspace)
		for _, info := range infos {
			// A journal that can't be read is the session store's trouble.
			if s, err := st.Sessions.Read(info.ID); err == nil && info.Workspace == workspace {
				for _, claim := range claimsOf(s) {
					if claim.Always {
						trees = append(trees, claim.Trees...)
					}
				}
			}
		}
		return trees, err
	})
	return Condition{damage, store.folder, store.Size()}, err
}
