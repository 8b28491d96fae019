package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"freegent/app/agent"
	"freegent/app/config"
	"freegent/app/feed"
	"freegent/app/protocol"
	"freegent/app/questions"
	"freegent/app/session"
	"freegent/workspace/tools"
)

// task is an open session. Each feature keeps its state in a type of its own.
type task struct {
	engine  *Engine
	log     *slog.Logger
	project *project
	// options are those of the client that opened it.
	options protocol.Options
	config  *config.Config
	journal *session.Session
	feed    *feed.Feed
	desk    *questions.Desk
	// life ends when the task is closed.
	life   context.Context
	end    context.CancelFunc
	opened time.Time
	// The top task of a family counts the clients of all its members. These
	// three change only under the session's claim.
	clients   atomic.Int32
	dismissed bool
	// borrowed is the detached window whose session a script has for now.
	borrowed *leftWindow
	// parent is nil for the task at the top of the family.
	parent *task
	family *family
	// loan is set while a call of the parent's waits for this sub-task.
	loan atomic.Pointer[loan]
	// window is set for an isolated sub-task that has a window of its own.
	window atomic.Bool
	// mentioned holds what mentionOnce has shown.
	mentioned sync.Map
	denied    denials
	// stepRole is set while a workflow's step runs, in place of the session's role.
	stepRole atomic.Pointer[string]

	files  *tools.Files
	runner *tools.Runner
	kit    atomic.Pointer[kit]
	// equipping keeps an older kit from replacing a newer one.
	equipping sync.Mutex
	// ownKit is the latest kit that was not a workflow step's. equipping guards it.
	ownKit *kit

	turns   *turns
	model   *modelChoice
	bounds  *bounds
	history *history
	browser browserUse
}

func (e *Engine) newTask(journal *session.Session, settings *config.Config, options protocol.Options, parent *task) (_ *task, err error) {
	t := &task{
		engine: e, log: e.log.With("session", journal.ID()), project: e.projects.acquire(journal.Workspace()),
		options: options, config: settings, journal: journal, feed: &feed.Feed{}, opened: time.Now(), parent: parent,
	}
	t.life, t.end = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			t.release()
		}
	}()
	t.joinFamily()
	t.turns = newTurns(t)
	t.files = tools.NewFiles(t.project.masker)
	t.runner = &tools.Runner{Secrets: t.project.masker, SpillFolder: func() (string, error) { return t.bounds.tempFolder() }, Limit: func() int { return t.model.resultLimit() }}
	journal.Observe(transcriptFeed{t.feed})

	if err = t.takeChoices(options); err != nil {
		return nil, err
	}
	if t.model, err = newModelChoice(t); err != nil {
		return nil, err
	}
	if t.bounds, err = newBounds(t); err != nil {
		return nil, err
	}
	if t.history, err = newHistory(t); err != nil {
		return nil, err
	}
	if err = t.equip(); err != nil {
		return nil, err
	}
	if err = t.requeueHandBack(); err != nil {
		return nil, err
	}
	if err = t.recover(); err != nil {
		return nil, err
	}
	if err = t.settleSubtasks(); err != nil {
		return nil, err
	}
	if parent == nil {
		for _, warning := range settings.Warnings() {
			t.mention(protocol.ItemWarning, warning)
		}
	}
	t.mentionInterruptedWorkflow()
	if damaged := journal.Damaged(); damaged > 0 {
		t.mention(protocol.ItemWarning, fmt.Sprintf("%d damaged lines of this session's journal were skipped. `freegent doctor --fix` sets them aside.", damaged))
	}
	t.turns.showQueue()
	t.refresh()
	if err = t.bounds.start(); err != nil {
		return nil, err
	}
	t.log.Info("opened")
	return t, nil
}

func (t *task) recover() error {
	return t.journal.Recover(func(name, args string) string {
		return t.kit.Load().subject(t.runner, name, json.RawMessage(args))
	})
}

func (t *task) close() {
	// All at once, since its turn may be waiting for one of theirs.
	for _, member := range t.family.from(t) {
		member.turns.stop()
	}
	t.turns.close()
	if t.parent == nil {
		t.family.closeSubtasks()
	}
	t.release()
	if err := t.journal.Close(); err != nil {
		t.log.Error("cannot close the journal", "error", err)
	}
}

// release frees what newTask has set up, however far it got.
func (t *task) release() {
	t.end()
	t.family.board.unwatch(t)
	if t.parent == nil {
		t.family.servers.close()
	}
	if t.bounds != nil {
		t.bounds.close()
	}
	if t.history != nil {
		t.history.close()
	}
	t.engine.projects.release(t.project)
}

// guard is agent.Guard, and logs where the fault was.
func (t *task) guard(run func() error) error {
	err := agent.Guard(run)
	if fault, ok := errors.AsType[*agent.Fault](err); ok {
		t.log.Error("panic", "stack", fault.Stack)
	}
	return err
}

// notify adds a notice, warning or error to the stored transcript.
func (t *task) notify(level protocol.ItemKind, text string) {
	text = t.project.masker.Mask(text)
	if _, err := t.journal.Append(session.Entry{Kind: session.KindNotice, Level: level, Text: text}); err != nil {
		t.mention(level, text)
	}
}

// mention shows something that holds for now, and is not worth storing.
func (t *task) mention(level protocol.ItemKind, text string) {
	t.journal.Reserve(func(id int) {
		t.feed.Show(protocol.Item{ID: session.ItemID(id), Kind: level, Text: t.project.masker.Mask(text), Passing: true})
	})
}

// mentionOnce is for a problem that is found anew at every turn.
func (t *task) mentionOnce(warning string) {
	if _, known := t.mentioned.LoadOrStore(warning, true); !known {
		t.mention(protocol.ItemWarning, warning)
	}
}

// setActivity says what the running turn or command is doing.
func (t *task) setActivity(activity string) {
	t.feed.Update(func(s *protocol.Status) { s.Activity = activity })
}

// refresh brings the status up to date with the journal, the settings and the model.
func (t *task) refresh() {
	t.turns.reporting.Lock()
	defer t.turns.reporting.Unlock()
	if t.life.Err() != nil {
		return // It may be open again as another task, which has newer things to report.
	}
	settings, choices, totals, kit := t.config.Settings(), t.journal.Choices(), t.journal.Totals(), t.kit.Load()
	model, used, window := t.model.report()
	effort, mode, title, subtasks := t.effort(), t.turns.mode(), t.journal.Title(), t.journal.Subtasks()
	plan, workflow := t.journal.Plan()
	servers := t.family.servers.statuses()
	defer t.reportToParent()
	t.feed.Update(func(s *protocol.Status) {
		s.SessionID, s.Workspace = t.journal.ID(), t.project.root
		s.Title, s.Parent, s.Subtasks = title, t.journal.Header().Parent, subtasks
		s.SessionKey, s.Isolated = t.journal.Header().Key, t.journal.Header().Isolated
		s.Plan, s.Workflow, s.MCP = plan, workflow, servers
		if !s.Busy() {
			s.State = cmp.Or(choices.Ended, protocol.InputRequired)
		}
		s.Agent, s.Agents = cmp.Or(choices.Agent, defaultAgent), agentNames(settings)
		s.Role, s.Tools, s.Effort, s.QueueMode = kit.title, kit.names, effort, mode
		s.Model, s.Context, s.Window = model, used, window
		s.Steps, s.Usage, s.Millis = totals.Steps, totals.Usage, totals.Millis
		s.Screen = protocol.ScreenSettings{
			Theme: settings.Theme, Mouse: settings.Mouse, Notify: settings.Notify, Keys: settings.Keys,
			Verbose: choices.Verbose == "on" || choices.Verbose == "" && settings.Verbose,
		}
	})
}

// transcriptFeed shows the journal's entries as they are appended.
type transcriptFeed struct{ *feed.Feed }

func (f transcriptFeed) Appended(entry *session.Entry) {
	for _, item := range entry.AppendItems(nil) {
		f.Show(item)
	}
}

func (f transcriptFeed) Moved(branch []*session.Entry) { f.Reset(session.Transcript(branch)) }
