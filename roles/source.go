package roles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds a file that may end up in a prompt.
const maxFileSize = 256 << 10

// Problem is a file that could not be used.
type Problem struct {
	// Name is what the file would have been called, had it loaded.
	Name   string
	Origin string
	// Line is zero where the fault is not on any one line.
	Line  int
	Cause string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return p.Origin + ": " + p.Cause
	}
	return fmt.Sprintf("%s:%d: %s", p.Origin, p.Line, p.Cause)
}

func faultAt(line int, format string, args ...any) error {
	return Problem{Line: line, Cause: fmt.Sprintf(format, args...)}
}

func problemOf(name, origin string, err error) Problem {
	problem, ok := errors.AsType[Problem](err)
	if !ok {
		problem.Cause = err.Error()
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			problem.Cause = failed.Err.Error()
		}
	}
	problem.Name, problem.Origin = name, origin
	return problem
}

// source is a folder that files are loaded from.
type source struct {
	folder string
	// repository marks a folder whose files anyone may have written.
	repository bool
}

// sources lists the user's configuration, then the workspace, which overrides it.
func sources(workspace, configFolder string) []source {
	var list []source
	if configFolder != "" {
		list = append(list, source{folder: configFolder})
	}
	if workspace != "" {
		list = append(list, source{folder: workspace, repository: true})
	}
	return list
}

// origin is how a file is named to the user.
func (s source) origin(name string) string {
	if s.repository {
		return name
	}
	return filepath.Join(s.folder, name)
}

// list returns a subfolder's entries by name. A missing one has none.
func (s source) list(name string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(filepath.Join(s.folder, name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return entries, err
}

// find looks for NAME.md in a subfolder, in the spellings that people use. That
// is cheaper than listing a large folder.
func (s source) find(folder, name string) (path string, exists bool) {
	lower := strings.ToLower(name)
	for _, spelling := range []string{name, lower, name[:1] + lower[1:], strings.ToUpper(name)} {
		path = filepath.Join(folder, spelling)
		if _, err := os.Lstat(filepath.Join(s.folder, path)); err == nil {
			return path, true
		}
	}
	return "", false
}

// read returns a file's text with plain line ends.
func (s source) read(name string) (string, error) {
	file, err := s.open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	if info.Size() > maxFileSize {
		return "", fmt.Errorf("larger than %d KB, which is too much for a prompt", maxFileSize>>10)
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFileSize), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return plainLineEnds(string(text)), err
}

func plainLineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// open does not wait on a FIFO. A repository's link is followed only to another
// such document in the repository, so that it can't put a key into the prompt.
func (s source) open(name string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	path := filepath.Join(s.folder, name)
	if !s.repository {
		return os.OpenFile(path, flags, 0)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.EvalSymlinks(s.folder)
	if err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(folder, target)
	if err != nil || !filepath.IsLocal(inside) {
		return nil, errors.New("a link that leads out of the project is not followed")
	}
	if kind := filepath.Ext(name); !strings.EqualFold(filepath.Ext(inside), kind) {
		return nil, fmt.Errorf("a link is followed only to another %s file", kind)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(inside, flags, 0)
}
