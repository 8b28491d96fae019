package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ConfigFile is the user's configuration, as a name that Path takes.
const ConfigFile = "~/.config/freegent/config.toml"

// Path resolves a name in the workspace, or after "~/" in the home folder. An
// absolute name stays as it is. All the file helpers take such names.
func (p *Project) Path(name string) string {
	if inHome, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(p.Home, inHome)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Write makes a file and the folders above it. One that starts with #! can be run.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(p.t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	check(p.t, os.WriteFile(p.Path(name), []byte(content), mode))
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.Path(name))
	check(p.t, err)
	return string(content)
}

// Exists reports whether there is a file, folder or link of that name.
func (p *Project) Exists(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Files returns the content of every regular file below a folder, by its path
// from there. It passes over what goes away meanwhile.
func (p *Project) Files(folder string) map[string]string {
	files := map[string]string{}
	tree := os.DirFS(p.Path(folder))
	_ = fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, err := fs.ReadFile(tree, path); err == nil {
				files[path] = string(content)
			}
		}
		return nil
	})
	return files
}

// Holds reports whether any file below a folder contains text.
func (p *Project) Holds(folder, text string) bool {
	for _, content := range p.Files(folder) {
		if strings.Contains(content, text) {
			return true
		}
	}
	return false
}

// WantFile fails the test unless a file has exactly this content.
func (p *Project) WantFile(name, content string) {
	p.t.Helper()
	if got := p.Read(name); got != content {
		p.t.Errorf("%s holds %q, want %q", name, got, content)
	}
}

// WantNoFile fails the test if something has that name.
func (p *Project) WantNoFile(name string) {
	p.t.Helper()
	if p.Exists(name) {
		p.t.Errorf("%s exists", name)
	}
}

// WaitForFile waits until something has that name.
func (p *Project) WaitForFile(name string) {
	p.t.Helper()
	Eventually(p.t, name, func() bool { return p.Exists(name) })
}
