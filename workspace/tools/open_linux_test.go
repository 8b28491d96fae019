package tools

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOpeningByPartsFollowsNoLink(t *testing.T) {
	p := newProject(t, map[string]string{"real/f": "x"})
	p.must(os.Symlink("real", p.path("folder")))
	p.must(os.Symlink("f", p.path("real/link")))
	for path, opens := range map[string]bool{"/": true, p.path("real/f"): true, p.path("folder/f"): false, p.path("real/link"): false} {
		fd, err := openByParts(path, unix.O_RDONLY)
		if (err == nil) != opens {
			t.Errorf("%s: %v", path, err)
		}
		unix.Close(fd)
	}
}
