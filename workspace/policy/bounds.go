package policy

import (
	"slices"
	"strings"
)

// Bounds are the rules as a sandbox enforces them. All paths are absolute and
// resolved, some may not exist, and where two overlap the deeper one counts.
type Bounds struct {
	Root, Home string
	Writable   []string
	// Guarded paths are read-only although they lie in writable ones.
	Guarded []string
	Hidden  []string
	// Sockets are where Unix sockets may be opened. The workspace is not among
	// them, since the user's own programs put sockets there.
	Sockets []string
	// Temp is the session's private folder, to be removed with the sandbox.
	Temp string
	// Tmp, if set, stands in for /tmp, of which only the entries in Shown remain.
	Tmp   string
	Shown []string
}

// Bounds returns the bounds of a command that has permit.
func (p *Policy) Bounds(command string, permit Permit) (Bounds, error) {
	base, err := p.tempBase()
	if err != nil {
		return Bounds{}, err
	}
	if permit.Outside {
		return Bounds{Root: p.root, Temp: base}, nil
	}
	bounds := Bounds{Root: p.root, Home: p.home, Temp: base, Hidden: p.hidden(), Writable: p.tempDirs(), Sockets: p.tempDirs()}
	git := p.gitLayout()
	if !permit.ReadOnly {
		bounds.Guarded = p.guards()
		caches := p.madeCaches()
		p.grants.Lock()
		granted := slices.Concat(p.grants.Paths, permit.Paths)
		p.grants.Unlock()
		granted = slices.DeleteFunc(granted, func(path string) bool { return p.Hidden(path) || WithinAny(path, bounds.Guarded) })
		bounds.Sockets = append(bounds.Sockets, granted...)
		// The deeper rule would open a repository or a cache that lies among credentials.
		usual := slices.DeleteFunc(slices.Concat(git.dirs, caches), p.Hidden)
		bounds.Writable = slices.Concat(bounds.Writable, []string{p.root}, usual, granted)
	}
	if p.hasOwnTmp() && !slices.Contains(bounds.Writable, "/tmp") {
		bounds.Tmp = base + tmpName
		for _, text := range slices.Concat(bounds.Writable, git.dirs, []string{p.root, p.home, p.origin}) {
			p.showTmp(text)
		}
		p.showNamed(command)
		p.showEnv.Do(func() { p.showNamed(strings.Join(p.env, " ")) })
		p.mu.Lock()
		bounds.Shown = slices.Clone(p.temp.shown)
		p.mu.Unlock()
		if !slices.Equal(bounds.Shown, []string{base}) {
			// The rule would reach the sockets in what shows through.
			bounds.Sockets = slices.DeleteFunc(bounds.Sockets, func(path string) bool { return path == bounds.Tmp })
		}
	}
	return bounds, nil
}

// showNamed shows the entries of the real /tmp that text names.
func (p *Policy) showNamed(text string) {
	for _, rest := range strings.Split(text, "/tmp/")[1:] {
		// A quoted name may hold spaces, so both readings are tried.
		for _, ends := range []string{"/ \t\n\"'`;:|&<>(),", "/\n\"'"} {
			end := strings.IndexAny(rest, ends)
			if end < 0 {
				end = len(rest)
			}
			p.showTmp("/tmp/" + rest[:end])
		}
	}
}
