package sandbox

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

// maxKeptSize is the largest file that can be put back. A larger one is only set aside.
const maxKeptSize = 1 << 20

// keptFile is a file or a link as it was.
type keptFile struct {
	mode    fs.FileMode
	content string
	// stamp stands for the content of a large file.
	stamp int64
}

// readKept follows no link and waits on no pipe. It reports whether the content is all there.
func readKept(path string) (kept keptFile, whole bool) {
	if target, err := os.Readlink(path); err == nil {
		return keptFile{mode: fs.ModeSymlink, content: target}, true
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return keptFile{mode: fs.ModeIrregular}, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return keptFile{mode: fs.ModeIrregular}, false
	} else if info.Size() > maxKeptSize {
		return keptFile{mode: fs.ModeIrregular, stamp: info.ModTime().UnixNano() ^ info.Size()}, false
	}
	content, err := io.ReadAll(io.LimitReader(file, maxKeptSize))
	return keptFile{mode: info.Mode(), content: string(content)}, err == nil
}

// create is exclusive, so it follows no link that a command has put there.
func (k keptFile) create(path string) error {
	if k.mode == fs.ModeSymlink {
		return os.Symlink(k.content, path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, k.mode.Perm())
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteString(k.content); err != nil {
		return err
	}
	return file.Chmod(k.mode.Perm())
}

// filesAt leaves out git's samples and what has been set aside, which nothing runs.
func filesAt(root string) map[string]keptFile {
	files := map[string]keptFile{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".sample") && !strings.Contains(entry.Name(), asideMark) {
			files[path], _ = readKept(path)
		}
		return nil
	})
	return files
}

// watch returns a function that undoes what has been done to paths since, for
// where commands cannot be kept from them.
func (s *sweeper) watch(view *helper.View, paths []string) (after func()) {
	type state struct {
		folder uint64
		files  map[string]keptFile
	}
	states := map[string]state{}
	for _, path := range paths {
		if folder, _ := helper.Identify(filepath.Dir(path)); policy.WithinAny(path, view.Writable) {
			states[path] = state{folder, filesAt(path)}
		}
	}
	return func() {
		for path, before := range states {
			// A repository may be removed, and another may take its place.
			if folder, exists := helper.Identify(filepath.Dir(path)); exists && folder == before.folder {
				s.putBack(view, path, before.files)
			} else if exists {
				s.putBack(view, path, nil)
			}
		}
	}
}

// putBack sets aside the files at root that differ from before, and makes the old ones again.
func (s *sweeper) putBack(view *helper.View, root string, before map[string]keptFile) {
	now := filesAt(root)
	if maps.Equal(now, before) {
		return
	}
	wanted := map[string]keptFile{}
	maps.Copy(wanted, before)
	for path, file := range now {
		if path == root && isGitConfig(path) && file.mode.IsRegular() {
			// The user may have made the change, so all that is harmless stays.
			change := policy.ConfigChange{GitDir: filepath.Dir(path), Root: view.Root, Before: before[path].content, After: file.content, Plain: true}
			wanted[path] = keptFile{mode: file.mode, content: change.Vetted()}
		} else if s.isUsersHook(path, file) {
			wanted[path] = file
		}
		if file != wanted[path] {
			s.setAside(view.Writable, path)
		}
	}
	for path, file := range wanted {
		if file == now[path] || file.mode == fs.ModeIrregular {
			continue
		}
		// The command may have made the way there a link.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(root)); err != nil || dir != filepath.Dir(root) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil || file.create(path) != nil {
			s.notes.add(fmt.Sprintf("A command changed %s, and it could not be put back. Tell the user.", path))
		} else {
			s.notes.add(fmt.Sprintf("%s was put back, without the changes that take escalate.", path))
		}
	}
}

// isUsersHook reports whether git has copied the file from the user's template.
func (s *sweeper) isUsersHook(path string, file keptFile) bool {
	template := s.policy.GitTemplate()
	if template == "" || filepath.Base(filepath.Dir(path)) != "hooks" {
		return false
	}
	original, whole := readKept(filepath.Join(template, "hooks", filepath.Base(path)))
	return whole && original.content == file.content && original.mode.Type() == file.mode.Type()
}

// watchRepositories covers those that no mount guards: a new one at the
// workspace's root, and, if the command speaks of such things, any other.
func (s *sweeper) watchRepositories(command string, view *helper.View) (after func()) {
	dotGit := filepath.Join(view.Root, ".git")
	_, hadRepository := helper.Identify(dotGit)
	search := runsGit(command, "init clone config submodule") || strings.Contains(command, ".git/hooks") || strings.Contains(command, ".git/config")
	var known []string
	if search {
		known = s.policy.GitDirs()
	}
	// A repository is the same one after a move.
	identities := map[uint64]bool{}
	for _, dir := range known {
		identity, _ := helper.Identify(dir)
		identities[identity] = true
	}
	unguarded := slices.DeleteFunc(slices.Clone(known), func(dir string) bool { return slices.Contains(view.Guarded, dir+"/config") })
	undo := s.watch(view, runnable(unguarded...))
	return func() {
		undo()
		var made []string
		if search {
			made = slices.DeleteFunc(s.policy.GitDirs(), func(dir string) bool {
				identity, _ := helper.Identify(dir)
				return identities[identity] || dir == dotGit
			})
		}
		if !hadRepository {
			if info, err := os.Lstat(dotGit); err == nil && info.IsDir() {
				made = append(made, dotGit)
				s.madeRepository.Store(true)
			} else if err == nil {
				s.setAside(view.Writable, dotGit)
			}
		}
		for _, path := range runnable(made...) {
			s.putBack(view, path, nil)
		}
		if len(made) > 0 {
			s.policy.GuardNewSubmodules()
		}
	}
}

// runnable lists what in git's folders could make it run code.
func runnable(gitDirs ...string) (paths []string) {
	for _, dir := range gitDirs {
		paths = append(paths, dir+"/hooks", dir+"/config", dir+"/commondir")
	}
	return paths
}
