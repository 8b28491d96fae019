package snapshot

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
)

// unreadNode is a file or link whose content must be read.
type unreadNode struct {
	node   *node
	folder string
	// sameContent is set if at most its mode has changed since it was read.
	sameContent bool
	// previous is the hash that the node had.
	previous plumbing.Hash
}

func (s *Store) readAll(ctx context.Context, batch *objects.Batch, unread []unreadNode) error {
	const run = 32
	var next atomic.Int64
	work := func(ctx context.Context) error {
		reader := folderReader{fd: -1}
		defer reader.close()
		for {
			start := int(next.Add(run)) - run
			if start >= len(unread) {
				return nil
			}
			for _, u := range unread[start:min(start+run, len(unread))] {
				if err := errors.Join(ctx.Err(), reader.store(batch, u, s.limits.FileSize)); err != nil {
					return err
				}
			}
		}
	}
	if len(unread) <= run {
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), 8) {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}

// folderReader keeps the folder of the last file open, and reuses its buffer.
type folderReader struct {
	path   string
	fd     int
	buffer []byte
}

func (r *folderReader) close() {
	if r.fd >= 0 {
		unix.Close(r.fd)
	}
}

func (r *folderReader) store(batch *objects.Batch, u unreadNode, limit int64) (err error) {
	if r.path != u.folder {
		r.close()
		r.path = u.folder
		r.fd, _ = openFolder(unix.AT_FDCWD, u.folder)
	}
	n := u.node
	r.buffer, err = readBlob(r.fd, n.name, n.kind, n.stamp, limit, r.buffer)
	switch {
	case err == nil:
		if id := objects.Hash(plumbing.BlobObject, r.buffer); id != n.hash {
			n.hash, n.changed = id, true
			return batch.Put(id, plumbing.BlobObject, r.buffer)
		}
	case errors.Is(err, unix.EACCES) && u.sameContent:
	case errors.Is(err, unix.ENOENT):
		n.entry, n.changed = entry{}, true
	case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE), errors.Is(err, unix.ENOMEM):
		return fmt.Errorf("read %s/%s: %w", u.folder, n.name, err)
	default:
		n.entry, n.changed = entry{kind: skippedFile, perm: n.perm}, true
	}
	return nil
}
