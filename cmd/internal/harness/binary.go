package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Binary returns the program under test: $FREEGENT_TEST_BINARY, else a build
// of this source tree. Go's test cache does not see that build: use -count=1.
func Binary(t T) string {
	t.Helper()
	path, err := binary()
	check(t, err)
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("FREEGENT_TEST_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	module, err := goEnv("GOMOD")
	if err != nil {
		return "", err
	}
	// With a fixed path Go skips the link when nothing has changed, and no
	// temporary file is left for a TestMain to remove.
	root := filepath.Dir(module)
	path := filepath.Join(root, "bin", "test", "freegent")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/freegent")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building freegent: %w\n%s", err, output)
	}
	return path, nil
})

func goEnv(name string) (string, error) {
	value, err := exec.Command("go", "env", name).Output()
	if err != nil {
		return "", fmt.Errorf("go env %s: %w", name, err)
	}
	return strings.TrimSpace(string(value)), nil
}
