package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
)

// maxDiff bounds what a card, and so the journal, holds of one change.
const maxDiff = 256 << 10

// Runner is the one way to call a tool. Whatever a tool returns has been
// masked and clipped by the time it leaves Run.
type Runner struct {
	Secrets Secrets
	// SpillFolder says where to keep the whole of a long result, for the read tool.
	SpillFolder func() (string, error)
	// Limit, if it is set and gives more than zero, lowers MaxResult to suit a small context window.
	Limit func() int
}

func (r *Runner) limit() int {
	if r.Limit != nil {
		if limit := r.Limit(); limit > 0 {
			return min(max(limit, minResult), MaxResult)
		}
	}
	return MaxResult
}

func (r *Runner) secrets() Secrets {
	if r.Secrets == nil {
		return noSecrets{}
	}
	return r.Secrets
}

// Run carries out a call. A call that can't be carried out gives a failed
// Result that tells the model why. Progress is not called after Run returns.
func (r *Runner) Run(ctx context.Context, tool Tool, call Call) Result {
	secrets := r.secrets()
	// A command that names a .env file may print one that has just appeared.
	mayShowEnv := !tool.ReadOnly && !tool.keepsSecrets && bytes.Contains(call.Args, []byte(".env"))
	secrets.Refresh(mayShowEnv)

	live := &progress{stream: maskedStream{secrets: secrets}, send: call.Progress}
	if !tool.ReadOnly {
		live.refresh = refresher(secrets, mayShowEnv)
	}
	call.Progress, call.limit = live.write, r.limit()
	if call.Bracket == nil {
		call.Bracket = func(_ context.Context, _ []string, change func() error) error { return change() }
	}
	result, err := r.attempt(ctx, tool, call)
	if !tool.ReadOnly {
		secrets.Refresh(mayShowEnv)
	}
	live.end()

	if err != nil {
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = errors.New("stopped before it finished")
		}
		result.Failed = true
		// The model reads the cause first, and a card previews its last lines.
		cause, output := "Error: "+err.Error(), strings.TrimSpace(result.Text)
		result.Text = strings.TrimSpace(cause + "\n\n" + output)
		if result.Shown == "" && output != "" {
			result.Shown = output + "\n" + cause
		}
	}
	sameText := result.Shown == result.Text
	result.Text = r.fit(result.Text)
	if sameText {
		result.Shown = result.Text
	} else {
		result.Shown = r.fit(result.Shown)
	}
	result.Diff = strings.ToValidUTF8(secrets.Mask(result.Diff), unreadable)
	if len(result.Diff) > maxDiff {
		result.Diff = result.Diff[:strings.LastIndexByte(result.Diff[:maxDiff], '\n')+1] + "\\ The rest of this diff is left out\n"
	}
	return result
}

func (r *Runner) attempt(ctx context.Context, tool Tool, call Call) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a tool panicked", "tool", tool.Name, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s failed from a fault in freegent (%v). Try another way", tool.Name, cause)
		}
	}()
	if call.Args, err = CheckArguments(tool, call.Args); err != nil {
		return Result{}, err
	}
	if mask := r.secrets().FindMask(string(call.Args)); mask != "" && !tool.ReadOnly && !tool.keepsSecrets {
		return Result{}, fmt.Errorf("%s only stands for a secret, and is not its value, so nothing was run. "+
			"Refer to the variable by its name. To change a file that holds it, use edit", mask)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return tool.Run(ctx, call)
}

// fit masks text, makes it valid UTF-8, and clips it if it is too long.
func (r *Runner) fit(text string) string {
	text = strings.ToValidUTF8(r.secrets().Mask(text), unreadable)
	if len(text) <= r.limit() {
		return text
	}
	out := r.NewOutput()
	out.keep(text)
	return out.Take()
}

// Subject is what a card shows of a call's arguments.
func (r *Runner) Subject(tool Tool, args json.RawMessage) string {
	if tool.Subject == nil {
		return ""
	}
	if checked, err := CheckArguments(tool, args); err == nil {
		args = checked
	}
	return r.secrets().Mask(tool.Subject(args))
}

// SubjectOf returns a Tool.Subject that shows one argument.
func SubjectOf(name string) func(json.RawMessage) string {
	return func(args json.RawMessage) string {
		var fields map[string]json.RawMessage
		var subject string
		if json.Unmarshal(args, &fields) != nil || json.Unmarshal(fields[name], &subject) != nil {
			return ""
		}
		return subject
	}
}
