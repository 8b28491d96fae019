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
	// usersHooks is core.hooksPath in the user's own config, which may well be relative.
	usersHooks []string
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
	p.git = &gitLayout{atRoot: atRoot, usersHooks: p.userGitConfig().Section("core").OptionAll("hooksPath")}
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
	for _, dir := range append(modulesIn(common+"/modules"), common) {
		g.guardGitDir(dir)
	}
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
	parsed := readGitConfig(gitDir + "/config")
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
	guard(tree, g.usersHooks)
	guard(gitDir, parsed.Section("include").OptionAll("path"))
	for _, conditional := range parsed.Section("includeIf").Subsections {
		guard(gitDir, conditional.OptionAll("path"))
	}
}

func readGitConfig(files ...string) *config.Config {
	var parsed config.Config
	for _, file := range files {
		_ = config.NewDecoder(strings.NewReader(readSmall(file))).Decode(&parsed) // What was read before a fault still counts.
	}
	return &parsed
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
