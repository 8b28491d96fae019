package snapshot

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
	"freegent/workspace"
)

const (
	// pendingName holds the two trees of a restore from before its first write until after its last.
	pendingName = "pending-restore"
	// tempName is the same for every file, so that finishing a restore also tidies up after it.
	tempName = ".freegent-restore.tmp"
)

// Report says what a restore did.
type Report struct {
	// Restored and Removed end a folder's path with a slash, and name it only if it is empty.
	Restored, Removed []string
	Left              []Left
}

// Apply carries out a change that Plan.Save returned. It only touches a path
// that is still as the plan saw it, so applying it again is harmless. If the
// process dies or the disk fills, Finish completes it.
func (s *Store) Apply(change Change) (report Report, err error) {
	err = s.restoring(func() error {
		if _, err := s.finish(); err != nil || change.From == change.To {
			return err
		}
		activity, err := s.BeginActivity()
		if err != nil {
			return err
		}
		defer activity.End()
		if err := workspace.ReplaceFile(s.path(pendingName), []byte(change.From+" "+change.To+"\n"), 0o600, false); err != nil {
			return err
		}
		report, err = s.apply(change)
		return err
	})
	return report, err
}

// Finish completes a restore that was cut short, and reports whether there was one.
func (s *Store) Finish() (found bool, err error) {
	if _, err := os.Lstat(s.path(pendingName)); err != nil {
		return false, nil
	}
	err = s.restoring(func() error {
		found, err = s.finish()
		return err
	})
	return found, err
}

// restoring lets one restore run at a time, across processes.
func (s *Store) restoring(do func() error) error {
	release, err := s.Hold()
	if err != nil {
		return err
	}
	defer release()
	lock, err := s.openFile("restore-lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := flock(lock, unix.LOCK_EX); err != nil {
		return err
	}
	return errors.Join(do(), flock(lock, unix.LOCK_UN))
}

func (s *Store) pending() (Change, bool) {
	text, _ := os.ReadFile(s.path(pendingName))
	from, to, ok := strings.Cut(strings.TrimSpace(string(text)), " ")
	return Change{From: Tree(from), To: Tree(to)}, ok
}

func (s *Store) finish() (bool, error) {
	change, ok := s.pending()
	if !ok {
		return false, nil
	}
	_, err := s.apply(change)
	return true, err
}

func (s *Store) apply(change Change) (Report, error) {
	histories, err := s.histories([]Change{change})
	r := restore{store: s, left: map[string]string{}, replaced: map[replacement]string{}}
	for _, h := range histories {
		r.edits = append(r.edits, pathEdit{h.path, h.edits[0]})
	}
	if err == nil {
		err = s.distrust(r.run())
	}
	if err == nil || errors.Is(err, objects.ErrDamaged) { // trying again would not help
		err = errors.Join(err, os.Remove(s.path(pendingName)))
	}
	return r.report(), err
}
