package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"freegent/app"
	"freegent/app/protocol"
	"freegent/app/rewind"
	"freegent/app/session"
	"freegent/workspace"
)

// lowSpace is little enough for one checkpoint of a large project to use it up.
const lowSpace = 100 << 20

func (d *Doctor) folders(context.Context) (findings []Finding) {
	folders := d.Config.Folders
	for _, folder := range []string{folders.Data, app.Sessions(folders).Folder, app.Checkpoints(folders).Folder, folders.State, folders.Cache} {
		for _, finding := range writable(folder) {
			// Folders under one broken parent have one finding.
			if len(findings) == 0 || findings[len(findings)-1].Text != finding.Text {
				findings = append(findings, finding)
			}
		}
	}
	findings = append(append(findings, exposed(folders.Data, 0o700)...), exposed(folders.State, 0o700)...)
	var disk unix.Statfs_t
	if existing, _ := nearestExisting(folders.Data); unix.Statfs(existing, &disk) == nil && disk.Blocks > 0 {
		if free := disk.Bavail * uint64(disk.Bsize); free < lowSpace {
			findings = append(findings, Finding{
				Level: Warning, Text: fmt.Sprintf("the disk of %s has %d MiB free", folders.Data, free>>20),
				Cure: "Make room. `freegent sessions prune --keep 0` drops old checkpoints.",
			})
		}
	}
	return orFine(findings, "%s can be written to", folders.Data)
}

func nearestExisting(path string) (string, fs.FileInfo) {
	for {
		if info, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
			return path, info
		}
		path = filepath.Dir(path)
	}
}

// writable checks a folder, or where it is yet to be made, the one above it.
func writable(folder string) []Finding {
	path, found := nearestExisting(folder)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return []Finding{{Level: Fault, Text: path + " is a link that leads nowhere", Cure: "Mount or make the folder that it names, or remove the link."}}
	case !info.IsDir():
		finding := Finding{Level: Fault, Text: path + " should be a folder, and is not", Cure: "Move it out of the way."}
		if path != folder || !found.Mode().IsRegular() {
			return []Finding{finding} // It is not freegent's to move.
		}
		return []Finding{finding.fixedBy(func(context.Context) ([]string, error) {
			aside := workspace.BackupName(path)
			return did(os.Rename(path, aside), "Renamed %s to %s.", path, aside)
		})}
	}
	if err := unix.Access(path, unix.R_OK|unix.W_OK|unix.X_OK); err != nil {
		finding := Finding{Level: Fault, Text: fmt.Sprintf("%s can't be written to: %v", path, err), Cure: "Make it yours with chown -R and chmod u+rwx, or point the XDG variables elsewhere."}
		if path == folder && isOwn(info) && errors.Is(err, fs.ErrPermission) {
			finding = finding.fixedBy(chmod(path, info, 0o700))
		}
		return []Finding{finding}
	}
	return nil
}

// exposed checks that others can't read what holds keys or chats.
func exposed(path string, private fs.FileMode) []Finding {
	info, err := os.Stat(path)
	// Once a file that others could change is private, its content is believed.
	if err != nil || info.IsDir() != (private&0o100 != 0) || !isOwn(info) || info.Mode()&0o077 == 0 || !info.IsDir() && info.Mode()&0o022 != 0 {
		return nil
	}
	finding := Finding{Level: Warning, Text: fmt.Sprintf("%s is open to other users (mode %03o)", path, info.Mode().Perm()), Cure: fmt.Sprintf("Run chmod %o on it.", private)}
	return []Finding{finding.fixedBy(chmod(path, info, private))}
}

func isOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

func chmod(path string, info fs.FileInfo, mode fs.FileMode) func(context.Context) ([]string, error) {
	return func(context.Context) ([]string, error) {
		return did(os.Chmod(path, mode), "Changed the mode of %s from %03o to %03o.", path, info.Mode().Perm(), mode)
	}
}

func did(err error, format string, args ...any) ([]string, error) {
	if err != nil {
		return nil, err
	}
	return []string{fmt.Sprintf(format, args...)}, nil
}

func (d *Doctor) sessions(context.Context) (findings []Finding) {
	conditions := app.Sessions(d.Config.Folders).Inspect()
	for _, journal := range conditions {
		switch {
		case errors.Is(journal.Err, fs.ErrNotExist): // It has just been deleted.
		case journal.Err != nil:
			findings = append(findings, Finding{Level: Fault, Text: journal.Err.Error(), Cure: "Put that right, or move the file away: no checkpoint is pruned while a session can't be read."})
		case journal.Damaged > 0:
			findings = append(findings, Finding{
				Level: Fault, Text: fmt.Sprintf("session %s has %s, in %s", journal.ID, protocol.Count(journal.Damaged, "damaged line"), journal.Path),
				Cure: "Set the damage aside. The rest of the session opens as it is.",
			}.fixedBy(func(context.Context) ([]string, error) {
				backup, err := journal.Mend()
				if errors.Is(err, session.ErrOpenElsewhere) {
					err = fmt.Errorf("session %s is open in another freegent process: close it, and try again", journal.ID)
				}
				return did(err, "Took %s out of session %s. The journal as it was is in %s.", protocol.Count(journal.Damaged, "damaged line"), journal.ID, backup)
			}))
		}
	}
	return orFine(findings, "%d stored, none damaged", len(conditions))
}

func (d *Doctor) snapshots(ctx context.Context) []Finding {
	stores, root := app.Checkpoints(d.Config.Folders), d.Options.Workspace
	if len(writable(stores.Folder)) > 0 {
		return nil // The check of the folders has said so.
	}
	findings := []Finding{checkpointsOf(ctx, stores, root, "this folder")}
	infos, _ := stores.Sessions.ListAll() // The check of the sessions names those that can't be read.
	seen := map[string]bool{root: true}
	for _, info := range infos {
		// A folder that is gone, or has moved, can't be stored anew.
		if _, err := os.Stat(info.Workspace); err != nil || seen[info.Workspace] {
			continue
		}
		seen[info.Workspace] = true
		if finding := checkpointsOf(ctx, stores, info.Workspace, info.Workspace); finding.Level != Fine {
			findings = append(findings, finding)
		}
	}
	return findings
}

// checkpointsOf examines the store of the workspace at root, which its finding calls name.
func checkpointsOf(ctx context.Context, stores *rewind.Stores, root, name string) Finding {
	store, err := stores.Verify(ctx, root)
	damage := fmt.Sprintf("%s's checkpoints, in %s, have %s", name, store.Folder, protocol.Count(store.Lost, "missing or damaged object"))
	if store.Lost == 0 {
		damage = store.Folder + " lacks its folder objects/pack"
	}
	switch {
	case err != nil:
		return Finding{Level: Fault, Text: err.Error(), Cure: "Put that right, or move " + store.Folder + " away. Chats stay, but earlier turns' files can then not be rewound."}
	case store.Mendable:
		return Finding{Level: Fault, Text: damage, Cure: "Store the folder anew, which brings back all that it still has."}.fixedBy(func(ctx context.Context) ([]string, error) {
			left, err := stores.Mend(ctx, root)
			return did(err, "Stored %s anew, which leaves %s.", root, protocol.Count(left.Lost, "lost object"))
		})
	case store.Lost > 0:
		return Finding{Level: Warning, Text: damage + ", which can't be brought back", Cure: "New turns are covered. Where an earlier one can't be rewound, /history still restores its chat."}
	case store.Folder == "":
		return Finef("%s has no checkpoints yet", name)
	}
	return Finef("%s's checkpoints are sound (%.1f MiB)", name, float64(store.Size)/(1<<20))
}
