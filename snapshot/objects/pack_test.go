package objects

import (
	"errors"
	"os"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestPacksHoldNoDescriptors(t *testing.T) {
	s := Open(t.TempDir())
	if err := os.Mkdir(s.folder+"/pack", 0o700); err != nil {
		t.Fatal(err)
	}
	var open []int
	for i := range byte(5) {
		data, batch := []byte{i}, s.NewBatch(true)
		id := Hash(plumbing.BlobObject, data)
		err := errors.Join(batch.Put(id, plumbing.BlobObject, data), batch.Commit())
		batch.Close()
		_, readErr := s.Read(plumbing.BlobObject, id)
		descriptors, listErr := os.ReadDir("/dev/fd")
		if err := errors.Join(err, readErr, listErr); err != nil {
			t.Fatal(err)
		}
		open = append(open, len(descriptors))
	}
	if open[4] > open[0] {
		t.Errorf("open descriptors after each pack: %v", open)
	}
}
