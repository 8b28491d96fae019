package app

import (
	"context"
	"slices"

	"freegent/app/protocol"
	"freegent/roles"
	"freegent/workspace/policy"
	"freegent/workspace/tools"
)

// bounds is what a task's tools may touch, and the tools that obey it.
type bounds struct {
	policy *policy.Policy
	all    []tools.Tool
}

// newBounds keeps Status.Sandbox and Status.Jobs up to date. It runs before the
// first frame, so questions to t.desk belong on a goroutine under t.life, or in beginTurn.
func newBounds(t *task) (*bounds, error) {
	p, err := policy.New(policy.Options{Root: t.project.root, Mode: policy.Mode(t.options.Sandbox), Env: t.options.Environment})
	if err != nil {
		return nil, protocol.Usagef("%v", err)
	}
	t.feed.Update(func(s *protocol.Status) { s.Sandbox = string(p.Mode()) })
	return &bounds{policy: p, all: t.files.Tools(p)}, nil
}

// limitTo is called at each turn's start, and after /role and /set.
func (b *bounds) limitTo(role roles.Role) { b.policy.SetReadOnly(role.ReadOnly) }

// tools returns the file and command tools that can be used now.
func (b *bounds) tools() []tools.Tool { return slices.Clone(b.all) }

// tool returns one of them, whatever the role.
func (b *bounds) tool(name string) tools.Tool {
	return b.all[slices.IndexFunc(b.all, func(tool tools.Tool) bool { return tool.Name == name })]
}

func (b *bounds) tempFolder() (string, error) { return b.policy.TempDir() }

// beginTurn runs before the turn's first request. An error ends the turn.
func (b *bounds) beginTurn(context.Context) error { return nil }

// endTurn returns the requests that the turn was refused.
func (b *bounds) endTurn() []string { return nil }

func (b *bounds) close() { b.policy.Close() }
