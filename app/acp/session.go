package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// outputPause lets a command's output gather, since each update repeats what came before.
const outputPause = 50 * time.Millisecond

type session struct {
	id     sdk.SessionId
	editor *sdk.AgentSideConnection
	conn   protocol.Conn
	// choices are what the editor's pickers show. They can change during a prompt.
	choices atomic.Pointer[choices]

	// busy is held by whoever reads the connection's events, and guards the rest.
	busy       sync.Mutex
	status     *protocol.Status
	transcript transcript
	asking     asking
	// early holds the events that wait for the first prompt.
	early []protocol.Event
	// inTurn is set from a user's message to the end of its turn.
	inTurn bool
	ended  *protocol.TurnResult
}

func newSession(editor *sdk.AgentSideConnection, conn protocol.Conn, status *protocol.Status, folder string) *session {
	s := &session{id: sdk.SessionId(status.SessionID), editor: editor, conn: conn, status: status}
	s.transcript = transcript{send: s.send, folder: editorsName(status.Workspace, folder), live: map[string]*liveItem{}}
	return s
}

// send can fail only if the editor has gone, which ends the program.
func (s *session) send(update sdk.SessionUpdate) {
	_ = s.editor.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: s.id, Update: update})
}

// begin takes a connection's first events.
func (s *session) begin(ctx context.Context, events []protocol.Event, replay bool) {
	s.choices.Store(s.listChoices(ctx, s.status))
	for _, item := range events[0].Items {
		if item.Passing {
			s.early = append(s.early, protocol.Event{Kind: protocol.EventItem, Item: &item})
		} else if replay {
			s.replay(ctx, item)
		}
	}
	if replay && len(s.status.Plan) > 0 {
		s.send(planUpdate(s.status.Plan))
	}
	s.early = append(s.early, events[1:]...)
}

func (s *session) replay(ctx context.Context, item protocol.Item) {
	if item.Kind != protocol.ItemUser {
		s.transcript.show(item)
		return
	}
	s.transcript.last = ""
	s.send(sdk.UpdateUserMessageText(item.Text))
	for _, image := range item.Images {
		if loaded, err := s.conn.Do(ctx, protocol.Command{Name: protocol.LoadImage, Text: image.ID}); err == nil {
			s.send(sdk.UpdateUserMessage(imageBlock(loaded.Data, image.MIME)))
		}
	}
}

func (a *agent) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	s, err := a.find(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	command, err := toCommand(request.Prompt, s.transcript.folder)
	if err == nil && ctx.Err() == nil {
		err = s.run(ctx, command)
	}
	// The events end when the editor closes the session.
	if ctx.Err() != nil || errors.Is(err, io.EOF) || err == nil && s.ended != nil && s.ended.Stopped {
		return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
	}
	if err == nil && s.ended != nil && s.ended.Error != nil {
		err = s.ended.Error
	}
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, forEditor(err)
}

// run shows all that a command causes, and returns once the session is idle again.
func (s *session) run(ctx context.Context, command protocol.Command) error {
	defer s.asking.end()
	s.ended, s.transcript.last = nil, ""
	s.take(ctx, s.early)
	s.early = nil

	// A command may ask a question, so events are read while it runs.
	var reply protocol.Reply
	var failure error
	running, returned := context.WithCancel(context.Background())
	go func() {
		defer returned()
		reply, failure = s.conn.Do(ctx, command)
	}()
	for s.next(ctx, running) == nil {
	}
	<-running.Done()
	_ = s.next(ctx, running) // What came with the return.
	s.transcript.showReply(reply)

	stopped := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(stopped)
		_, _ = s.conn.Do(context.Background(), protocol.Command{Name: "stop"})
	})
	defer func() {
		// A late stop must not hit the next prompt's turn.
		if !spare() {
			<-stopped
		}
	}()
	for s.inTurn || s.status.Busy() {
		if err := s.next(ctx, context.Background()); err != nil {
			return err
		}
	}
	return failure
}

// next shows the next events, for which it waits until waiting ends.
func (s *session) next(prompt, waiting context.Context) error {
	events, err := s.conn.Next(waiting)
	if s.take(prompt, events); s.transcript.flushOutput() {
		time.Sleep(outputPause)
	}
	return err
}

func (s *session) take(prompt context.Context, events []protocol.Event) {
	for _, event := range events {
		switch event.Kind {
		case protocol.EventItem:
			if event.Item.Kind == protocol.ItemUser {
				s.inTurn = true
			} else {
				s.transcript.show(*event.Item)
			}
		case protocol.EventDelta:
			s.transcript.extend(event.ID, event.Text)
		case protocol.EventRemove:
			s.transcript.withdraw(event.ID)
		case protocol.EventTurnEnd:
			s.inTurn, s.ended = false, event.Turn
		// An editor can't take back what it has shown, so of a reset only the status counts.
		case protocol.EventStatus, protocol.EventReset:
			s.follow(prompt, event.Status)
		}
	}
	s.asking.follow(prompt, s, s.status.Question)
}

func (s *session) follow(ctx context.Context, now *protocol.Status) {
	before := s.status
	s.status = now
	if !slices.Equal(now.Plan, before.Plan) {
		s.send(planUpdate(now.Plan))
	}
	if now.Title != before.Title {
		s.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(now.Title)}})
	}
	if now.Window > 0 && (now.Context != before.Context || now.Window != before.Window || now.Usage != before.Usage) {
		usage := &sdk.SessionUsageUpdate{Used: int64(now.Context), Size: int64(now.Window)}
		if now.Usage.Cost > 0 {
			usage.Cost = &sdk.Cost{Amount: now.Usage.Cost, Currency: "USD"}
		}
		s.send(sdk.SessionUpdate{UsageUpdate: usage})
	}
	if !now.WaitingUntil.IsZero() && !now.WaitingUntil.Equal(before.WaitingUntil) {
		s.transcript.remark(fmt.Sprintf("Asking again at %s: %s.", now.WaitingUntil.Local().Format(time.TimeOnly), now.Activity))
	}
	if now.Role != before.Role {
		s.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(now.Role)}})
	}
	if now.Role != before.Role || now.Model != before.Model || now.Effort != before.Effort {
		s.showChoices(context.WithoutCancel(ctx), now)
	}
}

func planUpdate(steps []protocol.PlanStep) sdk.SessionUpdate {
	entries := []sdk.PlanEntry{}
	for _, step := range steps {
		entry := sdk.PlanEntry{Content: step.Text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		switch step.State {
		case protocol.StepActive:
			entry.Status = sdk.PlanEntryStatusInProgress
		case protocol.StepDone:
			entry.Status = sdk.PlanEntryStatusCompleted
		case protocol.StepFailed:
			entry.Content += " (failed)"
		}
		entries = append(entries, entry)
	}
	return sdk.UpdatePlan(entries...)
}
