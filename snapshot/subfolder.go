package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"freegent/snapshot/objects"
	"freegent/workspace"
)

// borrowOuterRepository is borrowRepository for a workspace that is a subfolder
// of its repository. The copy is the top of its own, so its HEAD is one commit
// on top of the real one that moves the subfolder's files up there.
//
// It does nothing if git tracks no file in the folder, or the index is of a
// kind that can't be read: split, sparse or SHA-256.
func borrowOuterRepository(original, copied string) error {
	from, ok := workspace.FindRepository(original)
	if !ok || from.Root == original {
		return nil
	}
	prefix, _ := filepath.Rel(from.Root, original)
	narrowed := index.Index{Version: 2, Entries: trackedBelow(from, prefix+"/")}
	if len(narrowed.Entries) == 0 {
		return nil
	}
	to := filepath.Join(copied, ".git")
	if err := errors.Join(borrowHistory(from, to), os.MkdirAll(to+"/objects/pack", 0o755), os.MkdirAll(to+"/info", 0o755)); err != nil {
		return err
	}
	store := objects.Open(to + "/objects")
	defer store.Close()
	batch := store.NewBatch(true)
	defer batch.Close()
	tree, err := putIndexTree(batch, narrowed.Entries, 0)
	if err != nil {
		return err
	}
	commit := fmt.Appendf(nil, "tree %s\n", tree)
	if head := from.Head(); head != "" {
		commit = fmt.Appendf(commit, "parent %s\n", head)
	}
	commit = fmt.Appendf(commit, "author %[1]s\ncommitter %[1]s\n\nMake %s the top folder, in this copy only\n",
		fmt.Sprintf("freegent <> %d +0000", time.Now().Unix()), Quote(prefix))
	head := objects.Hash(plumbing.CommitObject, commit)
	var encoded bytes.Buffer
	return errors.Join(batch.Put(head, plumbing.CommitObject, commit), batch.Commit(), index.NewEncoder(&encoded).Encode(&narrowed),
		os.WriteFile(to+"/index", encoded.Bytes(), 0o644), os.WriteFile(to+"/HEAD", []byte(head.String()+"\n"), 0o644),
		os.WriteFile(to+"/info/exclude", []byte(from.OuterRules(original)), 0o644))
}

// trackedBelow returns the index's entries in a folder, named from there.
func trackedBelow(repository workspace.Repository, prefix string) (entries []*index.Entry) {
	var decoded index.Index
	data, _ := os.ReadFile(filepath.Join(repository.GitDir, "index"))
	if index.NewDecoder(bytes.NewReader(data)).Decode(&decoded) != nil {
		return nil
	}
	for _, e := range decoded.Entries {
		if name, below := strings.CutPrefix(e.Name, prefix); below && !e.IntentToAdd && (e.Stage == 0 || e.Stage == index.OurMode) {
			entries = append(entries, &index.Entry{Name: name, Hash: e.Hash, Mode: e.Mode})
		}
	}
	return entries
}

// putIndexTree stores the folder that the entries' names share up to start. An index is in a tree's order.
func putIndexTree(batch *objects.Batch, entries []*index.Entry, start int) (id plumbing.Hash, err error) {
	var data []byte
	for len(entries) > 0 {
		name, _, isFolder := strings.Cut(entries[0].Name[start:], "/")
		mode, hash, count := strconv.FormatUint(uint64(entries[0].Mode), 8), entries[0].Hash, 1
		if isFolder {
			for count < len(entries) && strings.HasPrefix(entries[count].Name[start:], name+"/") {
				count++
			}
			mode = "40000"
			if hash, err = putIndexTree(batch, entries[:count], start+len(name)+1); err != nil {
				return id, err
			}
		}
		data, entries = append(append(data, mode+" "+name+"\x00"...), hash[:]...), entries[count:]
	}
	id = objects.Hash(plumbing.TreeObject, data)
	return id, batch.Put(id, plumbing.TreeObject, data)
}
