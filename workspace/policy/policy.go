// Package policy decides what a tool may touch. File tools ask it about each
// path, and the sandbox is built from the same rules, so the two cannot differ.
package policy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"freegent/workspace"
)

// Mode is the sandbox that the user chose.
type Mode string

// The modes.
const (
	Workspace Mode = "workspace"
	ReadOnly  Mode = "read-only"
	// Partial has the bounds of Workspace, enforced without namespaces.
	Partial Mode = "partial"
	Off     Mode = "off"
)

// Options describe one session's surroundings.
type Options struct {
	Root string
	// Mode is Workspace when empty.
	Mode Mode
	// Env is the user's environment, which locates the home folder, caches and sockets.
	Env []string
	// Hidden adds to the usual credentials, as freegent's own folders do.
	Hidden []string
	// Origin is the project that the workspace is a copy of, if it is one. It stays readable.
	Origin string
	Grants Grants
	// Ask may be nil, which refuses whatever needs a yes.
	Ask Asker
	// OwnTmp reports whether commands get a /tmp of their own, so that file
	// tools mean the same files by it. Nil means no.
	OwnTmp func() bool
}

// Policy is safe for use by several goroutines.
type Policy struct {
	root, home string
	mode       Mode
	env        []string
	origin     string
	ask        Asker
	ownTmp     func() bool

	hidden     func() []string
	caches     func() []cache
	madeCaches func() []string
	showEnv    sync.Once

	roleReadOnly atomic.Bool

	grants *granted

	mu   sync.Mutex
	git  *gitLayout
	temp temp
}

// New looks at almost nothing on disk: the rules are worked out on first use.
func New(options Options) (*Policy, error) {
	root, err := filepath.Abs(options.Root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the workspace: %w", err)
	}
	p := &Policy{root: root, mode: cmp.Or(options.Mode, Workspace), env: options.Env, origin: options.Origin, ask: options.Ask, ownTmp: options.OwnTmp}
	if !slices.Contains([]Mode{Workspace, ReadOnly, Partial, Off}, p.mode) {
		return nil, fmt.Errorf("unknown sandbox %q: use workspace, read-only, partial or off", p.mode)
	}
	if home := p.Getenv("HOME"); filepath.IsAbs(home) {
		p.home = realPath(home)
	}
	p.hidden = sync.OnceValue(func() []string { return p.credentials(options.Hidden) })
	p.caches = sync.OnceValue(p.buildCaches)
	p.madeCaches = sync.OnceValue(p.makeCaches)
	p.grants = &granted{Grants: Grants{
		Hosts:    slices.Clone(options.Grants.Hosts),
		Ports:    slices.Clone(options.Grants.Ports),
		Commands: slices.Clone(options.Grants.Commands),
		Escalate: slices.Clone(options.Grants.Escalate),
		Tools:    slices.Clone(options.Grants.Tools),
	}}
	for _, path := range options.Grants.Paths {
		p.grants.Paths = append(p.grants.Paths, realPath(p.absolute(path)))
	}
	return p, nil
}

// Root is the workspace, with its links resolved.
func (p *Policy) Root() string { return p.root }

// Home is the user's home folder, or empty.
func (p *Policy) Home() string { return p.home }

// Mode is the mode that the user chose.
func (p *Policy) Mode() Mode { return p.mode }

// Env is the user's whole environment. Callers must not modify it.
func (p *Policy) Env() []string { return p.env }

// Getenv looks name up in Env.
func (p *Policy) Getenv(name string) string { return workspace.Getenv(p.env, name) }

// SetReadOnly takes writing away for a role that may not write, in every mode.
func (p *Policy) SetReadOnly(readOnly bool) { p.roleReadOnly.Store(readOnly) }

// ReadOnly reports whether the mode or the role forbids writing.
func (p *Policy) ReadOnly() bool { return p.mode == ReadOnly || p.roleReadOnly.Load() }

// SetAskEach makes every command ask, as where the system's sandbox is weak.
func (p *Policy) SetAskEach(askEach bool) { p.grants.askEach.Store(askEach) }

// Unbounded reports whether nothing at all is to be enforced.
func (p *Policy) Unbounded() bool { return p.mode == Off && !p.ReadOnly() }

// broad reports whether the workspace holds too much to be written unasked.
func (p *Policy) broad() bool { return p.root == "/" || Within(p.home, p.root) }
