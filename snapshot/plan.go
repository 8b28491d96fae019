package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"freegent/snapshot/objects"
)

// Left is a path that a restore leaves as it is.
type Left struct {
	Path, Reason string
	// Clash is set if forcing the path would settle it.
	Clash bool
	// Failed is set if the path was captured, and could not be restored even so.
	Failed bool
}

const (
	reasonEdited      = "changed since, in a way that clashes"
	reasonMovedIn     = "was moved here from a place that is not captured, so this is its only copy"
	reasonNotCaptured = "not captured"
)

// Plan says what applying some changes to the folder would do.
type Plan struct {
	store *Store
	paths map[string]*step
	// merged holds the contents that merging made, until Save.
	merged map[plumbing.Hash][]byte
}

// step is what becomes of one path.
type step struct {
	have  sight
	want  entry
	edits []edit
	left  *Left
}

func (st *step) changes() bool { return !st.have.same(st.want) }

// target is the state that the edits lead to.
func (st *step) target() entry {
	if len(st.edits) == 0 {
		return st.have.entry
	}
	return st.edits[len(st.edits)-1].to
}

func (st *step) leave(left Left) { st.want, st.left = st.have.entry, &left }

// Plan works out how to apply changes, in order, to the folder as it is now.
// What others have done to it since is kept by a three-way merge. Where that
// fails the path is left, unless force accepts it. The caller holds the store
// until it has recorded what Save returns.
func (s *Store) Plan(changes []Change, force func(path string) bool) (*Plan, error) {
	histories, err := s.histories(changes)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(histories))
	for i, h := range histories {
		paths[i] = h.path
	}
	batch := s.objects.NewBatch(false)
	defer batch.Close()
	seen, err := s.lookAll(paths, batch)
	if err == nil {
		err = batch.Commit()
	}
	if err != nil {
		return nil, err
	}
	p := &Plan{s, make(map[string]*step, len(seen)), map[plumbing.Hash][]byte{}}
	for path, now := range seen {
		p.paths[path] = &step{have: now, want: now.entry}
	}
	for _, h := range histories {
		p.paths[h.path].edits = h.edits
	}
	p.separateSpellings()
	for _, path := range paths {
		if err := p.fold(path, force != nil && force(path)); err != nil {
			return nil, s.distrust(err)
		}
	}
	p.followMoves(paths)
	p.fitFolders()
	return p, nil
}

// fold works through one path's edits.
func (p *Plan) fold(path string, force bool) error {
	st := p.paths[path]
	switch target, source := st.target(), st.edits[0].from; {
	case st.have.is(target):
		return nil
	case touchesGit(path):
		st.leave(Left{Reason: "git's own files are never touched"})
		return nil
	case target.isSkipped() && (!target.isFolder() || !st.have.isFolder()), st.have.isSkipped(),
		source.kind == skippedFile && target.kind == absent:
		st.leave(Left{Reason: reasonNotCaptured})
		return nil
	}
	for _, e := range st.edits {
		untouched := st.want.same(e.from) || !st.changes() && st.have.is(e.from)
		next, ok, err := e.to, true, error(nil)
		if !untouched {
			if next, ok, err = p.merge(e.from, st.want, e.to); err != nil {
				return err
			}
		}
		switch {
		case ok && next.same(st.want):
		case ok && (e.doubt == "" || force || next.isFolder() || st.want.isFolder() && next.kind == absent):
			st.want = next // folders follow what is in them, and so need no question of their own
		case force:
			st.want = e.to
		case ok:
			st.leave(Left{Reason: e.doubt, Clash: true})
			return nil
		default:
			st.leave(Left{Reason: reasonEdited, Clash: true})
			return nil
		}
	}
	if st.want.kind == skippedFile || st.want.kind == skippedFolder && !st.have.isFolder() {
		st.leave(Left{Reason: reasonNotCaptured})
	} else if st.want.isFolder() {
		st.want = entry{kind: folder, perm: st.want.perm}
	}
	return nil
}

// merge applies the edit from base to theirs to a path that is now ours.
func (p *Plan) merge(base, ours, theirs entry) (merged entry, ok bool, err error) {
	switch {
	case ours.same(theirs), ours.isFolder() && theirs.isFolder():
		return ours, true, nil
	case ours.isFolder() && base.isFolder(), ours.kind == absent && base.isFolder() && !theirs.isFolder():
		return theirs, true, nil
	case ours.kind == absent && base.isFolder():
		return ours, true, nil
	case base.kind != file || ours.kind != file || theirs.kind != file:
		return ours, false, nil
	}
	merged.kind = file
	if merged.perm, ok = mergeValue(base.perm, ours.perm, theirs.perm); !ok {
		return ours, false, nil
	}
	if merged.hash, ok = mergeValue(base.hash, ours.hash, theirs.hash); ok {
		return merged, true, nil
	}
	var texts [3][]byte
	for i, side := range []entry{base, ours, theirs} {
		if texts[i], ok = p.merged[side.hash]; !ok {
			if texts[i], err = p.store.content(side); err != nil {
				return ours, false, err
			}
		}
	}
	text, ok := mergeText(texts[0], texts[1], texts[2])
	if ok {
		merged.hash = objects.Hash(plumbing.BlobObject, text)
		p.merged[merged.hash] = text
	}
	return merged, ok, nil
}

// Left lists, by path, what the plan leaves although the changes touched it.
func (p *Plan) Left() (left []Left) {
	for _, path := range slices.Sorted(maps.Keys(p.paths)) {
		if l := p.paths[path].left; l != nil {
			left = append(left, Left{path, l.Reason, l.Clash, l.Failed})
		}
	}
	return left
}

// Save stores and syncs the present state of the paths concerned and the wanted
// one. Apply carries the result out, and its reverse takes that back.
func (p *Plan) Save() (change Change, err error) {
	batch := p.store.objects.NewDurableBatch()
	defer batch.Close()
	have, want := map[string]entry{}, map[string]entry{}
	for path, st := range p.paths {
		have[path], want[path] = st.have.entry, st.want
		if st.want.hash == st.have.hash {
			continue
		}
		if err := cmp.Or(p.keep(batch, st.have.entry), p.keep(batch, st.want)); err != nil {
			return change, p.store.distrust(err)
		}
	}
	if change.From, err = putSparse(batch, have); err != nil {
		return change, err
	}
	if change.To, err = putSparse(batch, want); err != nil {
		return change, err
	}
	return change, batch.Commit()
}

// keep adds an entry's content to the batch, which shows that it can be read.
func (p *Plan) keep(batch *objects.Batch, e entry) (err error) {
	data, isMerged := p.merged[e.hash]
	if !isMerged {
		data, err = p.store.content(e)
	}
	if err != nil || !e.isBlob() {
		return err
	}
	return batch.Put(e.hash, plumbing.BlobObject, data)
}
