package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"freegent/app/agent"
	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/workflow"
	"freegent/roles"
)

// resumeText is the message that a bare /run sends.
const resumeText = "Go on with your step."

// remarkText keeps the answer to any other message from becoming the step's result.
const remarkText = "You are still in your step of the workflow. Take that message into account and finish the step: your last reply is its result."

// unfinishedWorkflow returns the run that a stop, a failed request or a crash has left, or nil.
func (t *task) unfinishedWorkflow() *session.Workflow {
	if entry := t.journal.Latest(session.KindWorkflow); entry != nil && entry.Workflow.Running() {
		return entry.Workflow
	}
	return nil
}

func (t *task) mentionInterruptedWorkflow() {
	if run := t.unfinishedWorkflow(); run != nil {
		t.mention(protocol.ItemNotice, fmt.Sprintf("The workflow %s stands at step %d of %d. /run or any message resumes it, and /cancel ends it.", run.Name, run.At+1, len(run.Steps)))
	}
}

func (t *task) storeWorkflow(progress session.Workflow, opening string) error {
	_, err := t.journal.Append(session.Entry{Kind: session.KindWorkflow, Workflow: &progress, Text: opening})
	if opening != "" {
		// The new context has not seen what the old one read.
		t.files.Forget()
	}
	t.refresh()
	return err
}

func findWorkflow(set *roles.Set, name string) (roles.Workflow, error) {
	if found, ok := set.Workflow(name); ok {
		return found, nil
	}
	if problem, broken := set.Problem(name); broken {
		return roles.Workflow{}, protocol.Usagef("%v", problem)
	}
	var names []string
	for _, known := range set.Workflows {
		names = append(names, known.Name)
	}
	if name == "" {
		return roles.Workflow{}, protocol.Usagef("/run takes one of these workflows: %s", strings.Join(names, ", "))
	}
	return roles.Workflow{}, protocol.Usagef("there is no workflow %q: choose one of %s", name, strings.Join(names, ", "))
}

func (c *conn) runWorkflow(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	name, request := command.Text, ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, request = name[:end], strings.TrimSpace(name[end:])
	}
	if run := t.unfinishedWorkflow(); run != nil && request == "" && (name == "" || strings.EqualFold(name, run.Name)) {
		if t.turns.busy() {
			return protocol.Reply{}, busyError("run")
		}
		return c.submit(ctx, t, session.Message{Text: resumeText}, modeFollowup)
	}
	found, err := findWorkflow(t.loadRoles(), name)
	if err != nil {
		return protocol.Reply{}, err
	}
	return c.submit(ctx, t, session.Message{Text: cmp.Or(request, "Run the workflow "+found.Name+"."), Workflow: found.Name}, modeFollowup)
}

// runAnyWorkflow reports whether the turn was a workflow's.
func (tn *turn) runAnyWorkflow(ctx context.Context) (ran bool, err error) {
	t, host := tn.task, workflowHost{tn}
	name := cmp.Or(tn.message.Workflow, t.kit.Load().workflow)
	if tn.message.Report {
		return false, nil
	}
	if run := t.unfinishedWorkflow(); run != nil && tn.message.Workflow == "" {
		if tn.message.Text != resumeText {
			err = tn.Instruct(remarkText)
		}
		if err == nil {
			err = workflow.Resume(ctx, host, *run)
		}
	} else if name == "" {
		return false, nil
	} else if found, missing := findWorkflow(t.loadRoles(), name); missing != nil {
		return true, missing
	} else {
		err = workflow.Start(ctx, host, found, tn.message.Text)
	}
	return true, err
}

// workflowHost implements workflow.Host.
type workflowHost struct{ *turn }

func (h workflowHost) Store(progress session.Workflow, opening string) error {
	return h.task.storeWorkflow(progress, opening)
}

func (h workflowHost) Announce(text string) { h.task.notify(protocol.ItemNotice, text) }

func (h workflowHost) Work(ctx context.Context, role string) (string, error) {
	t := h.task
	if t.turns.breaking() {
		return "", agent.ErrBreak
	}
	t.stepRole.Store(&role)
	err := agent.Guard(func() error {
		if err := t.equip(); err != nil {
			return err
		}
		t.refresh()
		return h.loop(ctx)
	})
	t.stepRole.Store(nil)
	return h.result.Final, cmp.Or(err, t.equip())
}

func (h workflowHost) Check(ctx context.Context, command string) (string, bool, error) {
	result, err := h.task.runCommandCheck(ctx, command)
	return result.Text, !result.Failed, cmp.Or(err, context.Cause(ctx))
}

func (h workflowHost) Remarks() (remarks []string) {
	for _, entry := range slices.Backward(h.task.journal.Branch()) {
		if entry.Kind == session.KindWorkflow && entry.Text != "" {
			break
		}
		if entry.Kind == session.KindUser && entry.Message.Text != resumeText && !entry.Message.Report {
			remarks = slices.Insert(remarks, 0, entry.Message.Text)
		}
	}
	return remarks
}
