package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"freegent/app/approval"
	"freegent/app/models"
	"freegent/app/protocol"
	"freegent/roles"
	"freegent/workspace/policy"
	"freegent/workspace/sandbox"
	"freegent/workspace/shell"
	"freegent/workspace/tools"
)

// minKeyLength tells a key from a stand-in such as "none", which other variables may hold too.
const minKeyLength = 12

// bounds is what a task's tools may touch, and the tools that obey it.
type bounds struct {
	task     *task
	policy   *policy.Policy
	approver *approval.Approver
	sandbox  *sandbox.Sandbox
	shell    *shell.Shell
	all      []tools.Tool

	asking sync.WaitGroup
	// settled is closed when the questions of the start have been answered.
	settled chan struct{}
}

// newBounds runs before the first frame, so it leaves its questions to start.
func newBounds(t *task) (*bounds, error) {
	mode := policy.Mode(cmp.Or(t.options.Sandbox, t.config.Settings().Sandbox.Mode))
	b := &bounds{task: t, settled: make(chan struct{}), approver: t.newApprover()}
	if t.parent != nil {
		b.approver, mode = t.parent.bounds.approver, t.parent.bounds.policy.Mode()
	}
	file, _ := filepath.Abs(t.config.File)
	var err error
	b.policy, err = policy.New(policy.Options{
		Root: t.project.root, Origin: t.origin(), Mode: mode, Env: t.options.Environment,
		Hidden: []string{t.config.Folders.Config, t.config.Folders.Data, t.config.Folders.State, file},
		Grants: b.approver.Grants(), Ask: b.ask,
		OwnTmp: func() bool { return sandbox.OwnTmp(mode) },
	})
	if err != nil {
		return nil, protocol.Usagef("--sandbox: %v", err)
	}
	if t.parent != nil {
		b.policy.ShareAnswers(t.parent.bounds.policy)
	}
	b.sandbox = sandbox.New(sandbox.Options{Policy: b.policy, Keys: b.keys})
	b.shell = shell.New(b.sandbox, b.showJobs)
	b.all = append(t.files.Tools(b.policy), tools.Commands(t.runner, b.policy, b.shell)...)
	return b, nil
}

func (t *task) newApprover() *approval.Approver {
	approver := &approval.Approver{
		Yes: t.options.Yes, Config: t.config, Project: t.origin(), Mask: t.project.masker.Mask,
		Warn: func(text string) { t.mention(protocol.ItemWarning, text) },
	}
	if t.options.Interactive {
		approver.Desk = t.desk
	}
	return approver
}

// ask keeps what the user edits while a running command waits for them apart from the command's work.
func (b *bounds) ask(ctx context.Context, request policy.Request) (decision policy.Decision, err error) {
	if b.approver.Yes || b.approver.Desk == nil {
		return b.approver.Ask(ctx, request)
	}
	b.task.recorder().whileAsking(func() { decision, err = b.approver.Ask(ctx, request) })
	return decision, err
}

// start checks what this system allows, and asks what has to be asked before
// a first turn. Without a screen, a weaker sandbox than the chosen one is an error.
func (b *bounds) start() error {
	t := b.task
	settle := func() error {
		defer close(b.settled)
		if t.engine.Specialist != nil {
			return nil // It runs no commands.
		}
		if err := b.settleWeakness(); err != nil || t.parent != nil {
			return err
		}
		if b.approver.AskTrust(t.life, t.config.Untrusted(models.KeyVariables(t.config.Settings()))) {
			t.refresh()
		}
		return nil
	}
	t.feed.Update(func(s *protocol.Status) { s.Sandbox = string(b.policy.Mode()) })
	if !t.options.Interactive {
		return settle()
	}
	b.asking.Go(func() { _ = settle() }) // On a screen it fails only when the task is closed.
	return nil
}

func (b *bounds) settleWeakness() error {
	inForce, missing := sandbox.InForce(b.policy.Mode())
	if missing == "" {
		return nil
	}
	shown := string(inForce)
	if b.policy.Mode() == policy.ReadOnly {
		shown = "read-only, " + shown
		missing += " Only --sandbox read-only takes writing away."
	}
	b.task.feed.Update(func(s *protocol.Status) { s.Sandbox = shown })
	if b.task.parent != nil {
		return nil
	}
	askEach, err := b.approver.AskEach(b.task.life, approval.Weakness{Mode: string(inForce), Missing: missing})
	b.policy.SetAskEach(askEach)
	return err
}

func (b *bounds) keys() (names, values []string) {
	names = models.SecretVariables(b.task.config.Settings())
	values = []string{b.task.options.APIKey}
	for _, name := range names {
		values = append(values, b.task.config.KeyValues(name)...)
	}
	return names, slices.DeleteFunc(values, func(value string) bool { return len(value) < minKeyLength })
}

func (b *bounds) showJobs(running []*shell.Job) {
	var jobs []protocol.Job
	for _, job := range running {
		jobs = append(jobs, protocol.Job{ID: job.ID, Command: b.task.project.masker.Mask(job.Text)})
	}
	b.task.feed.Update(func(s *protocol.Status) { s.Jobs = jobs })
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
func (b *bounds) beginTurn(ctx context.Context) error {
	select {
	case <-b.task.family.top.bounds.settled:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// Many sub-tasks only read, and in a busy gateway each spare helper costs megabytes.
	if b.task.parent == nil && b.task.engine.Specialist == nil && !b.task.engine.projects.crowded() {
		b.sandbox.Prepare()
	}
	return nil
}

// endTurn returns the requests that the turn was refused.
func (b *bounds) endTurn() []string {
	if b.task.parent != nil {
		return nil // They count for the turn that started it.
	}
	return b.approver.TakeDenied()
}

func (b *bounds) close() {
	b.asking.Wait()
	b.shell.Close()
	if err := b.policy.Close(); err != nil {
		b.task.log.Warn("cannot remove the temp folder", "error", err)
	}
}
