package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Repository locates a git work tree and its files. Nothing here runs git.
type Repository struct {
	Root string
	// GitDir holds HEAD and the index, and CommonDir the references. They
	// differ in a linked worktree.
	GitDir, CommonDir string
}

// FindRepository returns the repository that holds the absolute folder dir.
func FindRepository(dir string) (Repository, bool) {
	for {
		if repository, ok := repositoryAt(dir); ok {
			return repository, true
		}
		if dir == filepath.Dir(dir) {
			return Repository{}, false
		}
		dir = filepath.Dir(dir)
	}
}

func repositoryAt(dir string) (Repository, bool) {
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return Repository{}, false
	}
	if info.IsDir() {
		return Repository{dir, gitDir, gitDir}, true
	}
	target, ok := strings.CutPrefix(readText(gitDir, 0), "gitdir:")
	gitDir = resolveFrom(dir, target)
	return Repository{dir, gitDir, resolveFrom(gitDir, readText(filepath.Join(gitDir, "commondir"), 0))}, ok
}

func resolveFrom(dir, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Head returns the commit that is checked out, or "" before the first one.
func (r Repository) Head() string {
	head := strings.TrimSpace(readText(filepath.Join(r.GitDir, "HEAD"), 0))
	if branch, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		if head = strings.TrimSpace(readText(filepath.Join(r.CommonDir, branch), 0)); head == "" {
			before, _, _ := strings.Cut(readText(filepath.Join(r.CommonDir, "packed-refs"), 0)+"\n", " "+branch+"\n")
			head = before[strings.LastIndexByte(before, '\n')+1:]
		}
	}
	if strings.Trim(head, "0123456789abcdef") != "" {
		return ""
	}
	return head
}

const maxTextSize = 16 << 20

// readText returns "" for anything but a readable regular file, and never waits on a FIFO.
func readText(path string, flags int) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|flags, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxTextSize {
		return ""
	}
	data := make([]byte, info.Size())
	n, _ := io.ReadFull(file, data)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data[:n])
	return string(data)
}
