package snapshot

import (
	"encoding/binary"
	"math/rand/v2"
	"os"

	"golang.org/x/sys/unix"
)

// Activity tells one session whether another, in any process, changed the
// folder at the same time. It is a lock that all who are at work share, on a
// file that holds the token of the last one to begin.
type Activity struct {
	file       *os.File
	token      [8]byte
	overlapped bool
}

// BeginActivity announces a change to the folder. The caller holds the store.
func (s *Store) BeginActivity() (*Activity, error) {
	file, err := s.openFile("activity")
	if err != nil {
		return nil, err
	}
	a := &Activity{file: file, overlapped: flock(file, unix.LOCK_EX|unix.LOCK_NB) != nil}
	binary.LittleEndian.PutUint64(a.token[:], rand.Uint64())
	if _, err = file.WriteAt(a.token[:], 0); err == nil {
		err = flock(file, unix.LOCK_SH)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return a, nil
}

// End reports whether anybody else was at work since the beginning. It may be called again.
func (a *Activity) End() (overlapped bool) {
	if a.file == nil {
		return a.overlapped
	}
	var last [8]byte
	_, err := a.file.ReadAt(last[:], 0)
	_ = flock(a.file, unix.LOCK_UN) // a child between fork and exec would keep it
	a.file.Close()
	a.file, a.overlapped = nil, a.overlapped || err != nil || last != a.token
	return a.overlapped
}
