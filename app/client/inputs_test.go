package client

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func open(t *testing.T, state string) (*Inputs, Stored) {
	t.Helper()
	in, stored, err := OpenInputs(state, "/project")
	must(t, err)
	return in, stored
}

func reopen(t *testing.T, state string) Stored {
	t.Helper()
	in, stored := open(t, state)
	must(t, in.Close())
	return stored
}

// storeFolder returns the folder where open keeps its files.
func storeFolder(t *testing.T, state string) string {
	in, _ := open(t, state)
	must(t, in.Close())
	return filepath.Dir(in.draft.path)
}

func TestInputsAreWrittenWithoutCloseAndStayPrivate(t *testing.T) {
	state := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		in, _ := open(t, state)
		in.Add("sent")
		in.SaveDraft("unsent")
		time.Sleep(saveDelay)
		synctest.Wait()
		must(t, in.draft.lock.Close()) // all that a kill does
		if stored := reopen(t, state); stored.Draft != "unsent" || !slices.Equal(stored.History, []string{"sent"}) {
			t.Errorf("got %+v", stored)
		}
		must(t, in.Close())
	})
	must(t, filepath.Walk(filepath.Join(state, "input"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
	other, stored, err := OpenInputs(state, "/other")
	if err != nil || stored.Draft != "" || stored.History != nil {
		t.Errorf("another folder got %+v, %v", stored, err)
	}
	must(t, other.Close())
}

func TestEachOfTwoScreensKeepsItsOwnDraft(t *testing.T) {
	state := t.TempDir()
	first, _ := open(t, state)
	second, _ := open(t, state)
	first.SaveDraft("one")
	second.SaveDraft("two")
	must(t, first.Close())
	must(t, second.Close())

	first, a := open(t, state)
	second, b := open(t, state)
	if got := a.Draft + b.Draft; got != "onetwo" && got != "twoone" {
		t.Errorf("got %q", got)
	}
	if stored := reopen(t, state); stored.Draft != "" {
		t.Errorf("a third screen took %q", stored.Draft)
	}
	for _, in := range []*Inputs{first, second} {
		in.SaveDraft("")
		must(t, in.Close())
	}
	if stored := reopen(t, state); stored.Draft != "" {
		t.Errorf("%q came back", stored.Draft)
	}
}

func TestHistoryIsSharedAndBounded(t *testing.T) {
	history := historyFile(filepath.Join(t.TempDir(), "history.jsonl"))
	addAtOnce := func(padding int) []string {
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				for i := range 10 {
					if err := history.add([]string{fmt.Sprint(writer, i) + strings.Repeat("x", padding)}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		entries, err := history.read()
		must(t, err)
		return entries
	}
	if entries := addAtOnce(0); len(entries) != 40 {
		t.Errorf("%d of 40 entries", len(entries))
	}
	if size := len(strings.Join(addAtOnce(60_000), "")); size > maxHistoryBytes || size < maxHistoryBytes/4 {
		t.Errorf("%d bytes were kept", size)
	}
}

func TestStoredInputsOfVersion1Open(t *testing.T) {
	state := t.TempDir()
	must(t, os.CopyFS(storeFolder(t, state), os.DirFS("testdata/v1")))
	if stored := reopen(t, state); stored.Draft != "half a\nthought" || !slices.Equal(stored.History, []string{"fix the parser", "two\nlines"}) {
		t.Errorf("got %+v", stored)
	}
}

func TestDamagedAndLaterFilesCostNothingElse(t *testing.T) {
	state := t.TempDir()
	folder := storeFolder(t, state)
	later := `{"version":2,"text":"later"}`
	for name, content := range map[string]string{
		"history.jsonl": `{"version":1,"text":"whole"}` + "\n" + later + "\n" + `{"version":1,"te`,
		"1.draft":       later,
		"2.draft":       "\x00\x00",
	} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	in, _ := open(t, state)
	in.Add("next")
	in.SaveDraft("mine")
	must(t, in.Close())
	kept, _ := os.ReadFile(filepath.Join(folder, "1.draft"))
	if stored := reopen(t, state); stored.Draft != "mine" || !slices.Equal(stored.History, []string{"whole", "next"}) || string(kept) != later {
		t.Errorf("got %+v and %s", stored, kept)
	}
}

func BenchmarkSaveDraft(b *testing.B) {
	in, _, err := OpenInputs(b.TempDir(), "/project")
	must(b, err)
	text := strings.Repeat("x", 100<<10)
	for i := 0; b.Loop(); i++ {
		in.SaveDraft(text[i%2:])
	}
	must(b, in.Close())
}
