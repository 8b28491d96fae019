package snapshot

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAPowerCutDoesNotSpoilLaterCheckpoints(t *testing.T) {
	root := t.TempDir()
	for i := range 30 {
		write(t, fmt.Sprint(root, "/d/", i), fmt.Sprint(i))
	}
	s := openStore(t, root, false)
	checkpoint(t, s, Thorough)
	for i := range minUnsaved {
		write(t, fmt.Sprint(root, "/d/", i), fmt.Sprint("loose ", i))
	}
	time.Sleep(30 * time.Millisecond) // until no stamp is racy
	s.scanner.unsaved = minUnsaved
	tree := checkpoint(t, s, Thorough)
	s.Close()

	// The stat cache reached the disk, the objects' content did not, and the system starts again.
	objects, _ := filepath.Glob(s.path("objects/*/*"))
	for _, path := range objects {
		check(t, os.Truncate(path, 0))
	}
	cache, err := os.ReadFile(s.path(cacheName))
	check(t, err)
	cache = cache[:len(cache)-4]
	cache[len(cacheMagic)]++
	write(t, s.path(cacheName), string(binary.LittleEndian.AppendUint32(cache, crc32.ChecksumIEEE(cache))))

	s = Open(s.folder, root, s.limits)
	defer s.Close()
	if again := checkpoint(t, s, Thorough); again != tree {
		t.Errorf("got %s, want %s", again, tree)
	}
	if damage, err := s.Verify(t.Context(), func() ([]Tree, error) { return []Tree{tree}, nil }); err != nil || damage.Lost > 0 {
		t.Errorf("got %+v, %v", damage, err)
	}
	if cached, restarted := s.loadCache(); cached == nil || restarted {
		t.Error("every later process would store the files again")
	}
}
