package policy

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/format/config"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// gitLayout is where git keeps what a commit writes, and what it executes.
type gitLayout struct {
	// atRoot says whether the workspace had a .git of its own when this was found.
	atRoot bool
	// dirs must be writable for a commit.
	dirs []string
	// guards name code that git would later run outside the sandbox.
	guards []string
}

// gitLayout is found anew after git init. Other repositories that commands
// make later stay theirs to change and remove.
func (p *Policy) gitLayout() *gitLayout {
	atRoot := exists(filepath.Join(p.root, ".git"))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.git != nil && p.git.atRoot == atRoot {
		return p.git
	}
	p.git = &gitLayout{atRoot: atRoot}
	for dir := p.root; ; dir = filepath.Dir(dir) {
		if p.git.addRepository(dir, p.home) || dir == "/" {
			break
		}
	}
	entries, _ := os.ReadDir(p.root)
	for _, entry := range entries {
		if entry.IsDir() {
			p.git.addRepository(filepath.Join(p.root, entry.Name()), p.home)
		}
	}
	return p.git
}

// addRepository reports whether tree has a .git.
func (g *gitLayout) addRepository(tree, home string) bool {
	dotGit := filepath.Join(tree, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil {
		return false
	}
	common := dotGit
	if !info.IsDir() {
		g.guards = append(g.guards, dotGit)
		common = commonDir(dotGit)
	}
	if common == "" || !exists(common+"/HEAD") {
		return true
	}
	g.dirs = append(g.dirs, common)
	g.guardGitDir(common)
	g.guardConfigured(common, tree, home)
	return true
}

// commonDir follows a .git file. The file may have come with a download, so
// it counts only if the other repository vouches for it.
func commonDir(dotGit string) string {
	tree := filepath.Dir(dotGit)
	gitDir := pointedAt(dotGit, "gitdir: ")
	if gitDir == "" {
		return ""
	}
	if worktrees := filepath.Dir(gitDir); filepath.Base(worktrees) == "worktrees" && pointedAt(gitDir+"/gitdir", "") == dotGit {
		return filepath.Dir(worktrees)
	}
	if parent, _, isModule := strings.Cut(gitDir, "/.git/modules/"); isModule && Within(tree, parent) || Within(gitDir, tree) {
		return gitDir
	}
	return ""
}

func (g *gitLayout) guardGitDir(dir string) {
	for _, name := range []string{"hooks", "config", "config.worktree", "commondir"} {
		g.guards = append(g.guards, withTarget(dir+"/"+name)...)
	}
	worktrees, _ := os.ReadDir(dir + "/worktrees")
	for _, entry := range worktrees {
		own := dir + "/worktrees/" + entry.Name()
		g.guards = append(g.guards, own+"/commondir", own+"/gitdir", own+"/config.worktree")
	}
	g.guardModules(dir + "/modules")
}

// guardModules descends, since a submodule's name may hold slashes.
func (g *gitLayout) guardModules(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if sub := dir + "/" + entry.Name(); entry.IsDir() && exists(sub+"/HEAD") {
			g.guardGitDir(sub)
		} else if entry.IsDir() {
			g.guardModules(sub)
		}
	}
}

// guardConfigured covers hooks and config that the config file puts elsewhere,
// and hooks that are links into the work tree.
func (g *gitLayout) guardConfigured(gitDir, tree, home string) {
	hooks, _ := os.ReadDir(gitDir + "/hooks")
	for _, hook := range hooks {
		if hook.Type()&os.ModeSymlink != 0 {
			g.guards = append(g.guards, realPath(gitDir+"/hooks/"+hook.Name()))
		}
	}
	var parsed config.Config
	_ = config.NewDecoder(strings.NewReader(readSmall(gitDir + "/config"))).Decode(&parsed) // What was read before a fault still counts.
	guard := func(base string, paths []string) {
		for _, path := range paths {
			if rest, ok := strings.CutPrefix(path, "~/"); ok {
				path = filepath.Join(home, rest)
			}
			if path = from(base, path); !Within(tree, path) && !Within(path, "/dev") {
				g.guards = append(g.guards, path)
			}
		}
	}
	guard(tree, parsed.Section("core").OptionAll("hooksPath"))
	guard(gitDir, parsed.Section("include").OptionAll("path"))
	for _, conditional := range parsed.Section("includeIf").Subsections {
		guard(gitDir, conditional.OptionAll("path"))
	}
}

// pointedAt resolves the path that file holds after prefix.
func pointedAt(file, prefix string) string {
	path, ok := strings.CutPrefix(strings.TrimSpace(readSmall(file)), prefix)
	if !ok || path == "" {
		return ""
	}
	return from(filepath.Dir(file), path)
}

func from(base, path string) string {
	if !filepath.IsAbs(path) {
		path = base + "/" + path
	}
	return realPath(path)
}

const smallFile = 1 << 20

// readSmall neither waits on a FIFO nor reads without end.
func readSmall(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), smallFile))
	return string(data)
}
