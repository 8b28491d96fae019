package snapshot

import "sync/atomic"

// watcher is never made here: kqueue needs a descriptor for every file, and
// offers no barrier. Every checkpoint walks.
type watcher struct{ failed atomic.Bool }

func newWatcher() *watcher                 { return nil }
func (*watcher) close()                    {}
func (*watcher) add(string, int, *listing) {}
func (*watcher) drain(*listing) bool       { return false }
