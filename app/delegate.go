package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"freegent/app/feed"
	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/tasks"
	"freegent/roles"
	"freegent/workspace/tools"
)

// recorder keeps what a turn does to the files, so that it can be rewound.
type recorder interface {
	beginTurn()
	bracket(ctx context.Context, paths []string, change func() error) error
	whileAsking(wait func())
	changesInTurn() int
	endTurn() []protocol.FileChange
}

func (t *task) recorder() recorder {
	if lent := t.loan.Load(); lent != nil {
		return lent
	}
	return t.history
}

// mergesInto returns the history that answers for the task's folder in this turn.
func (t *task) mergesInto() *history {
	if lent := t.loan.Load(); lent != nil && lent.into != nil {
		return t.parent.mergesInto()
	}
	return t.history
}

// loan is the recorder of a sub-task that the agent started. Its changes are
// the parent turn's, and so is the check that follows them.
type loan struct {
	// into is nil where there is nothing to record: the sub-task can't write,
	// or has a copy, whose merge is recorded.
	into recorder
	// calledBy is the parent's reply that made the call.
	calledBy int
}

func (*loan) beginTurn()                     {}
func (*loan) changesInTurn() int             { return 0 }
func (*loan) endTurn() []protocol.FileChange { return nil }

func (l *loan) whileAsking(wait func()) {
	if l.into == nil {
		wait()
		return
	}
	l.into.whileAsking(wait)
}

func (l *loan) bracket(ctx context.Context, paths []string, change func() error) error {
	if l.into == nil {
		return change()
	}
	return l.into.bracket(ctx, paths, change)
}

// delegate carries out a call of the subtask tool.
func (t *task) delegate(ctx context.Context, assignment tasks.Assignment, call tools.Call) (tools.Result, error) {
	set := t.loadRoles()
	role, ok := set.Role(assignment.Role)
	if !ok {
		var names []string
		for _, known := range set.Roles {
			names = append(names, known.Name)
		}
		return tools.Result{}, fmt.Errorf("there is no role %q. The roles are: %s", assignment.Role, strings.Join(names, ", "))
	}
	writes := !role.ReadOnly && !t.kit.Load().role.ReadOnly
	isolated := writes && t.writersInStep(set) > 1
	lent := &loan{calledBy: t.journal.Latest(session.KindReply).ID}
	if writes && !isolated {
		lent.into = t.recorder()
	}
	child, err := t.spawn(ctx, role.Name, isolated, lent)
	if err != nil {
		return tools.Result{}, err
	}
	defer t.family.release(child)
	defer child.loan.Store(nil)

	last, err := child.workOn(ctx, session.Message{Text: assignment.Task, Author: t.kit.Load().role.Name}, call.Progress)
	if err != nil {
		return tools.Result{}, cmp.Or(child.endAs(protocol.Canceled), err)
	}
	t.denied.add(last.Denied...)
	result, state := tools.Result{Text: last.Final, Failed: last.Stopped || last.Error != nil}, protocol.Completed
	if last.Error != nil {
		result.Text, state = "the sub-task failed: "+last.Error.Message+"\n\n"+last.Final, protocol.Canceled
	} else if last.Stopped {
		result.Text, state = "the sub-task was stopped before it finished.\n\n"+last.Final, protocol.Canceled
	}
	// Work that was cut short is merged too, as it would have stayed without a copy.
	err = child.turns.onceIdle(context.WithoutCancel(ctx), func(ctx context.Context) error {
		report, clashed, err := t.takeIn(ctx, child, t.mergesInto())
		if err != nil {
			return err
		}
		// A card previews its last lines, and the diffs of a clash are for the model.
		summary, _, _ := strings.Cut(report, "\n")
		result.Shown = strings.TrimSpace(result.Text + "\n\n" + summary)
		// Of a long result the model reads the start, and little of the middle.
		result.Text, result.Failed = strings.TrimSpace(report+"\n\n"+result.Text), result.Failed || clashed
		return child.endAs(state)
	})
	return result, err
}

// writersInStep counts the latest reply's calls for sub-tasks that may write.
func (t *task) writersInStep(set *roles.Set) (writers int) {
	for _, part := range t.journal.Latest(session.KindReply).Reply.Parts {
		if part.Tool == tasks.SubtaskToolName {
			assignment, _ := tasks.ParseAssignment([]byte(part.Text))
			if role, _ := set.Role(assignment.Role); !role.ReadOnly {
				writers++
			}
		}
	}
	return writers
}

// workOn sends a sub-task its message, and follows it until it has nothing
// left to do: the user may open it and add messages meanwhile.
func (t *task) workOn(ctx context.Context, message session.Message, progress func(string)) (last protocol.TurnResult, err error) {
	outbox := feed.NewOutbox()
	t.feed.Subscribe(outbox)
	defer t.feed.Unsubscribe(outbox)
	if _, err := t.turns.submit(message, modeFollowup); err != nil {
		return last, err
	}
	defer context.AfterFunc(ctx, func() { t.turns.stop() })()
	for ended := false; !ended || t.turns.busy(); {
		events, err := outbox.Next(t.life)
		if err != nil {
			return last, err
		}
		for _, event := range events {
			switch item := event.Item; {
			case event.Kind == protocol.EventTurnEnd:
				denied := append(last.Denied, event.Turn.Denied...)
				last, ended = *event.Turn, true
				last.Denied = denied
			case item != nil && item.Live && item.Tool != nil:
				progress(item.Tool.Name + " " + session.Title(item.Tool.Subject) + "\n")
			case item != nil && item.Kind == protocol.ItemWarning:
				t.parent.mentionOnce(item.Text)
			}
		}
	}
	return last, nil
}

// denials are the refusals of a turn that did not come from its own bounds.
type denials struct {
	mu   sync.Mutex
	list []string
}

func (d *denials) add(refused ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(d.list, refused...)
}

func (t *task) takeDenied() []string {
	t.denied.mu.Lock()
	defer t.denied.mu.Unlock()
	all := append(t.bounds.endTurn(), t.denied.list...)
	t.denied.list = nil
	return all
}
