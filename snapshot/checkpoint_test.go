package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func openStore(t testing.TB, root string, watched bool) *Store {
	limits := DefaultLimits()
	if limits.WatchFrom = limits.Files + 1; watched {
		limits.WatchFrom = 0
	}
	s := Open(t.TempDir(), root, limits)
	t.Cleanup(s.Close)
	return s
}

func checkpoint(t testing.TB, s *Store, moment Moment) Tree {
	t.Helper()
	tree, err := s.Checkpoint(t.Context(), moment)
	check(t, err)
	return tree
}

func TestTheWatcherMissesNothing(t *testing.T) {
	for name, change := range map[string]func(root string){
		"a write through a memory map": func(root string) {
			file, err := os.OpenFile(root+"/d/a", os.O_RDWR, 0)
			check(t, err)
			mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED)
			check(t, err)
			file.Close()
			mapped[0] = 'x'
			check(t, unix.Munmap(mapped))
		},
		"a hard link from outside": func(root string) { write(t, root+"/../outside", "new") },
		"more events than the queue holds": func(root string) {
			for i := range 20_000 {
				check(t, os.Chmod(root+[]string{"/x", "/y"}[i%2], 0o644))
			}
			write(t, root+"/d/a", "new")
		},
		"a folder swapped for another": func(root string) {
			check(t, os.Rename(root+"/d", root+"/old"))
			check(t, os.Rename(root+"/e", root+"/d"))
			write(t, root+"/old/deep/er", "new")
		},
		"the root swapped for another": func(root string) {
			check(t, os.Rename(root, root+".old"))
			write(t, root+"/d/a", "new")
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := filepath.Join(t.TempDir(), "root")
			for _, path := range []string{"d/a", "e/a", "x", "y"} {
				write(t, root+"/"+path, path)
			}
			if strings.Contains(name, "hard link") {
				check(t, os.Link(root+"/e/a", root+"/../outside"))
			}
			watched := openStore(t, root, true)
			checkpoint(t, watched, Thorough)
			before := checkpoint(t, watched, Before)
			change(root)
			if got, want := checkpoint(t, watched, After), checkpoint(t, openStore(t, root, false), Thorough); got != want || got == before {
				t.Errorf("went from %s to %s, and a fresh walk finds %s", before, got, want)
			}
		})
	}
}

func TestAnUnchangedCheckpointWritesNothing(t *testing.T) {
	root := t.TempDir()
	write(t, root+"/d/a", "1")
	s := openStore(t, root, false)
	stamps := func() (all []stamp) {
		check(t, filepath.WalkDir(s.folder, func(path string, _ fs.DirEntry, err error) error {
			all = append(all, stampAt(path))
			return err
		}))
		return all
	}
	first, before := checkpoint(t, s, Thorough), stamps()
	if checkpoint(t, s, Before) != first || fmt.Sprint(stamps()) != fmt.Sprint(before) {
		t.Error("the store changed")
	}
}

func TestANewerStoreIsRefused(t *testing.T) {
	s := openStore(t, t.TempDir(), false)
	write(t, s.path("version"), "2\n")
	if _, err := s.Checkpoint(t.Context(), Thorough); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func TestAnyNameAndModeSurviveATree(t *testing.T) {
	s := openStore(t, t.TempDir(), false)
	release, err := s.Hold()
	check(t, err)
	defer release()
	rapid.Check(t, func(r *rapid.T) {
		name := string(rapid.SliceOfN(rapid.SampledFrom([]byte("%.,gG~\\ \n\xff\xe27")), 1, 6).Filter(func(b []byte) bool { return validName(string(b)) }).Draw(r, "name"))
		want := entry{rapid.SampledFrom([]kind{file, folder, skippedFile, skippedFolder}).Draw(r, "kind"), rapid.Uint16Max(0o7777).Draw(r, "perm"), plumbing.Hash{1}}
		batch := s.objects.NewBatch(false)
		id, err := putTree(batch, []namedEntry{{name, want}}, plumbing.ZeroHash)
		check(t, err)
		check(t, batch.Commit())
		if got, err := s.readTree(id); err != nil || got[name] != want {
			r.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestMergeText(t *testing.T) {
	for _, test := range [][4]string{ // base, ours, theirs, and the result or "clash"
		{"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		{"a\r\nb\r\n", "a\r\nb\r\nc\r\n", "a\r\n", "a\r\nc\r\n"},
		{"a\nb\n", "A\nb\n", "A\nb\n", "A\nb\n"},
		{"a\n", "a\nb\n", "a\nc\n", "clash"},
		{"a\nb\nc\n", "a\nb\nx\nc\n", "a\n", "clash"},
		{"a\n", "a", "a\nb\n", "clash"},
		{"a\n\x00\nb\n", "A\n\x00\nb\n", "a\n\x00\nB\n", "clash"},
	} {
		got, ok := mergeText([]byte(test[0]), []byte(test[1]), []byte(test[2]))
		if !ok {
			got = []byte("clash")
		}
		if string(got) != test[3] {
			t.Errorf("%q: got %q", test, got)
		}
	}
}

func FuzzStoredFormats(f *testing.F) {
	f.Add([]byte("100644 %644,5,00%a\x0001234567890123456789"))
	f.Add(appendNode(nil, &node{namedEntry: namedEntry{entry: entry{kind: folder}}, listing: &listing{nodes: make([]node, 1)}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		parseNode(data, new(node), nil)
		indexHolds(data, "a")
		entries, _ := parseTree(data)
		for name := range entries {
			if !filepath.IsLocal(name) || filepath.Base(name) != name {
				t.Errorf("a tree names %q", name)
			}
		}
	})
}
