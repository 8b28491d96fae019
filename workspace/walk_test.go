package workspace

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func walk(t *testing.T, root, start string) map[string]bool {
	t.Helper()
	var mu sync.Mutex
	found := map[string]bool{}
	err := Walk(t.Context(), root, start, func(entry Entry) error {
		mu.Lock()
		defer mu.Unlock()
		found[entry.Path] = true
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestWalk(t *testing.T) {
	for name, test := range map[string]struct {
		files             map[string]string
		root, start, want string
	}{
		"without a repository": {files: map[string]string{".gitignore": "*.o", ".ignore": "b\n!k.o", "a.o": "", "k.o": "", "b/c": ""}, want: ".gitignore .ignore k.o"},
		"rules from above":     {files: map[string]string{".git/HEAD": "", ".gitignore": "/p/x", "p/x": "", "p/y": ""}, root: "p", want: "y"},
		"above no repository":  {files: map[string]string{".gitignore": "x", "p/x": ""}, root: "p", want: "x"},
		"in a dotfiles repo":   {files: map[string]string{".git/HEAD": "", ".gitignore": "*", "p/x": ""}, root: "p", want: "x"},
		"nested repository":    {files: map[string]string{".gitignore": "x", "n/.git/HEAD": "", "n/x": ""}, want: ".gitignore n n/x"},
		"ignored start":        {files: map[string]string{".gitignore": "d\n*.o", "d/x": "", "d/x.o": ""}, start: "d", want: "d/x"},
		"linked worktree": {files: map[string]string{"m/info/exclude": "x", "m/w/commondir": "..\n", "p/.git": "gitdir: ../m/w\n", "p/x": "", "p/y": ""},
			root: "p", want: "y"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("XDG_CONFIG_HOME", dir)
			for path, text := range test.files {
				write(t, dir, path, text)
			}
			if got := strings.Join(slices.Sorted(maps.Keys(walk(t, filepath.Join(dir, test.root), test.start))), " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestListIsLiveAndStaysInside(t *testing.T) {
	root := t.TempDir()
	write(t, root, ".gitignore", "z")
	write(t, root, "z/old", "")
	if err := os.Symlink(t.TempDir(), filepath.Join(root, "out")); err != nil {
		t.Fatal(err)
	}
	watcher := NewWatcher(root)
	defer watcher.Close()
	changed := make(chan bool, 100)
	defer watcher.Subscribe(func() { changed <- true })()

	got, _ := watcher.List("")
	if want := []Entry{{"z", fs.ModeDir, true}, {".gitignore", 0, false}, {"out", fs.ModeSymlink, false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, outside := range []string{"out", "..", "/"} {
		if _, err := watcher.List(outside); err == nil {
			t.Errorf("listed %s", outside)
		}
	}
	if got, _ := watcher.List("z"); len(got) != 1 || !got[0].Ignored {
		t.Errorf("got %v", got)
	}
	write(t, root, "z/new", "")
	<-changed
}

func TestHead(t *testing.T) {
	root := t.TempDir()
	write(t, root, ".git/HEAD", "ref: refs/heads/main\n")
	repository, _ := FindRepository(root)
	for _, step := range [][3]string{
		{".git/packed-refs", "# pack-refs\naa refs/heads/main2\n", ""},
		{".git/packed-refs", "aa refs/heads/a\nbb refs/heads/main\n", "bb"},
		{".git/refs/heads/main", "cc\n", "cc"},
		{".git/HEAD", "dd\n", "dd"},
	} {
		write(t, root, step[0], step[1])
		if got := repository.Head(); got != step[2] {
			t.Errorf("after %s: got %q, want %q", step[0], got, step[2])
		}
	}
}
