package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/tasks"
	"freegent/providers/wire"
	"freegent/workspace/tools"
)

// Concurrent implements agent.Tools.
func (tn *turn) Concurrent(name string) bool {
	tool, _ := tn.task.kit.Load().find(name)
	return tool.ReadOnly || tool.Name == tasks.SubtaskToolName
}

// Run implements agent.Tools.
func (tn *turn) Run(ctx context.Context, call llms.ToolCall) (string, error) {
	t, kit, name := tn.task, tn.task.kit.Load(), call.FunctionCall.Name
	tool, ok := kit.find(name)
	if !ok {
		reason := fmt.Sprintf("the %s role has no tool %q. Its tools are: %s.", kit.role.Name, name, cmp.Or(strings.Join(kit.names, ", "), "none"))
		return reason, tn.Refuse(call, reason)
	}
	args := json.RawMessage(call.FunctionCall.Arguments)
	result, err := t.runTool(ctx, tool, call.ID, args)
	if err == nil {
		err = tn.instructFor(args)
	}
	return result.Text, err
}

// Refuse implements agent.Tools.
func (tn *turn) Refuse(call llms.ToolCall, reason string) error {
	t, name := tn.task, call.FunctionCall.Name
	card := protocol.ToolCard{Name: name, Subject: t.kit.Load().subject(t.runner, name, json.RawMessage(call.FunctionCall.Arguments)), Failed: true}
	_, err := t.journal.Append(session.Entry{Kind: session.KindResult, Result: &session.Result{CallID: call.ID, Text: wire.FailurePrefix + reason, Shown: reason, Card: card}})
	return err
}

// runTool runs a tool under a live card, and stores the result. The model
// reads it only if callID is one of its calls.
func (t *task) runTool(ctx context.Context, tool tools.Tool, callID string, args json.RawMessage) (tools.Result, error) {
	live := protocol.ToolCard{Name: tool.Name, Subject: t.runner.Subject(tool, args)}
	id := t.journal.Reserve(func(id int) {
		t.feed.Show(protocol.Item{ID: session.ItemID(id), Kind: protocol.ItemTool, Live: true, Tool: &live})
	})
	itemID := session.ItemID(id)
	defer t.feed.Withdraw(itemID)
	t.setActivity("running " + tool.Name)

	started := time.Now()
	result := t.runner.Run(ctx, tool, tools.Call{
		Args:     args,
		Progress: func(chunk string) { t.feed.Extend(itemID, chunk) },
		Bracket: func(ctx context.Context, paths []string, change func() error) error {
			// Time spent waiting for the user's approval is not the tool's.
			started = time.Now()
			return t.recorder().bracket(ctx, paths, change)
		},
	})
	card := live
	card.Millis, card.Failed, card.ExitCode = time.Since(started).Milliseconds(), result.Failed, result.ExitCode
	card.Diff, card.Added, card.Removed = result.Diff, result.Added, result.Removed
	stored := &session.Result{CallID: callID, Text: result.Text, Shown: result.Shown, Card: card}
	if result.Failed && result.ExitCode == nil {
		stored.Text, stored.Shown = wire.FailurePrefix+strings.TrimPrefix(result.Text, wire.FailurePrefix), cmp.Or(result.Shown, result.Text)
	}
	if stored.Shown == stored.Text {
		stored.Shown, stored.ShowsText = "", true
	}
	var err error
	if stored.Images, err = t.saveImages(result.Images); err == nil {
		_, err = t.journal.Append(session.Entry{ID: id, Kind: session.KindResult, Result: stored})
	}
	return result, err
}

// clip masks text and bounds it like a tool's result, keeping the whole in a file.
func (t *task) clip(text string) string {
	clipped := t.runner.NewOutput()
	fmt.Fprint(clipped, text)
	clipped.Close()
	return clipped.Take()
}
