package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// maxSearched bounds the search for repositories, which goes level by level.
const maxSearched = 2000

// GitDirs searches the workspace for the folders in which git keeps a repository's hooks and config.
func (p *Policy) GitDirs() []string {
	var found []string
	folders := []string{p.root}
	for i := 0; i < len(folders); i++ {
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			if !entry.IsDir() {
				continue
			}
			switch path := filepath.Join(folders[i], entry.Name()); entry.Name() {
			case ".git":
				found = append(append(found, path), modulesIn(path+"/modules")...)
			case "node_modules", ".venv", ".cache":
			default:
				if len(folders) < maxSearched && !p.Hidden(path) {
					folders = append(folders, path)
				}
			}
		}
	}
	return found
}

// modulesIn descends, since a submodule's name may hold slashes, and it may have submodules.
func modulesIn(dir string) (gitDirs []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if sub := dir + "/" + entry.Name(); entry.IsDir() && exists(sub+"/HEAD") {
			gitDirs = append(append(gitDirs, sub), modulesIn(sub+"/modules")...)
		} else if entry.IsDir() {
			gitDirs = append(gitDirs, modulesIn(sub)...)
		}
	}
	return gitDirs
}

// GuardNewSubmodules is for after a command that may have added some. The
// user's git goes into them unasked, as it does into no other new repository.
func (p *Policy) GuardNewSubmodules() {
	layout := *p.gitLayout()
	layout.guards = slices.Clone(layout.guards)
	for _, dir := range layout.dirs {
		for _, module := range modulesIn(dir + "/modules") {
			if !slices.Contains(layout.guards, module+"/config") {
				layout.guardGitDir(module)
			}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.git = &layout
}

// GitTemplate returns the folder from which git copies the user's own hooks
// into a new repository, if they have one that commands cannot change.
func (p *Policy) GitTemplate() string {
	dir := p.Getenv("GIT_TEMPLATE_DIR")
	if dir == "" {
		dir = p.userGitConfig().Section("init").Option("templateDir")
	}
	if path := realPath(p.absolute(dir)); dir != "" && !Within(path, p.root) {
		return path
	}
	return ""
}

func (p *Policy) userGitConfig() *config.Config {
	files := []string{cmp.Or(p.Getenv("XDG_CONFIG_HOME"), p.home+"/.config") + "/git/config", p.home + "/.gitconfig"}
	if file := p.Getenv("GIT_CONFIG_GLOBAL"); strings.HasPrefix(file, "/") {
		files = []string{file}
	}
	return readGitConfig(files...)
}
