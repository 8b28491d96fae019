package app

import (
	"context"
	"encoding/json"
	"fmt"

	"freegent/workspace/tools"
)

const (
	maxCheckFailures    = 3
	checkTimeoutSeconds = 600
)

// check is how a turn stands with the check setting.
type check struct {
	// changes is how many changes the turn had made when it last ran.
	changes  int
	failures int
}

// runCommandCheck runs a command in the sandbox, on the engine's behalf.
func (t *task) runCommandCheck(ctx context.Context, command string) (tools.Result, error) {
	shell := t.bounds.tool("shell")
	shell.Name = "check"
	args, _ := json.Marshal(map[string]any{"command": command, "timeout": checkTimeoutSeconds})
	return t.runTool(ctx, shell, "", args)
}

// runCheck reports whether the model has been given a failure to mend.
func (tn *turn) runCheck(ctx context.Context) (bool, error) {
	t, command := tn.task, tn.task.config.Settings().Check
	if command == "" {
		return false, nil
	}
	if t.recorder().changesInTurn() > tn.check.changes {
		result, err := t.runCommandCheck(ctx, command)
		tn.check.changes = t.recorder().changesInTurn()
		switch {
		case err != nil:
			return false, err
		case ctx.Err() != nil:
			return false, context.Cause(ctx)
		case !result.Failed:
			tn.check.failures = 0
			return false, nil
		}
		tn.check.failures++
		err = tn.Instruct(fmt.Sprintf("The project's check `%s` failed after your changes. Fix the cause.\n\n%s", command, result.Text))
		if err != nil || tn.check.failures < maxCheckFailures {
			return err == nil, err
		}
	}
	if tn.check.failures > 0 {
		return false, fmt.Errorf("the check `%s` still fails", command)
	}
	return false, nil
}
