package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"freegent/workspace/policy"
	"freegent/workspace/shell"
)

const (
	defaultTimeout = 120
	maxTimeout     = 3600
)

// commandTools are the tools that run commands.
type commandTools struct {
	runner *Runner
	policy *policy.Policy
	shell  *shell.Shell
}

// Commands returns the shell and job tools.
func Commands(runner *Runner, p *policy.Policy, sh *shell.Shell) []Tool {
	t := commandTools{runner, p, sh}
	return []Tool{t.shellTool(), t.jobTool()}
}

func (t commandTools) shellTool() Tool {
	return Tool{
		Name: "shell",
		Description: "Run bash in the workspace: fresh shell, no tty, sandboxed. Hosts are asked for automatically. " +
			"timeout: seconds, default 120. background: for servers; see job. " +
			"needs: outside paths to write or local ports to reach. escalate: why it must run unsandboxed (e.g. git push).",
		Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"},"timeout":{"type":"number"},"background":{"type":"boolean"},` +
			`"needs":{"type":"array","items":{"type":"string"}},"escalate":{"type":"string"}},"required":["command"]}`),
		Subject: SubjectOf("command"),
		Run:     WithArguments(t.run),
	}
}

type shellArguments struct {
	Command    string
	Timeout    float64
	Background bool
	Needs      []string
	Escalate   string
	// Other agents' tools take a folder under these names.
	Cwd, Workdir, Dir, Directory string
	WorkingDirectory             string `json:"working_directory"`
}

func (t commandTools) run(ctx context.Context, call Call, args shellArguments) (result Result, err error) {
	if err := shell.Check(args.Command); err != nil {
		return Result{}, err
	}
	// Passed over, it would have the command work on the wrong files.
	if folder := filepath.Clean(cmp.Or(args.Cwd, args.Workdir, args.Dir, args.Directory, args.WorkingDirectory)); folder != "." && folder != t.policy.Root() {
		return Result{}, fmt.Errorf("shell takes no folder, so nothing was run. Begin the command with cd %s &&", folder)
	}
	// Models that must fill every field write these for "no".
	if reason := strings.ToLower(strings.TrimSpace(args.Escalate)); reason == "" || reason == "false" || reason == "no" || reason == "none" || reason == "null" {
		args.Escalate = ""
	}
	permit, err := t.policy.CheckCommand(ctx, args.Command, args.Needs, args.Escalate)
	if err != nil {
		return Result{}, err
	}
	command := shell.Command{Text: args.Command, Permit: permit}
	err = call.Bracket(ctx, nil, func() (err error) {
		if args.Background {
			result, err = t.startJob(ctx, command)
		} else {
			result, err = t.runToEnd(ctx, call, command, args.Timeout)
		}
		return err
	})
	return result, err
}

// liveOutput also shows output as it comes.
type liveOutput struct {
	*Output
	progress func(string)
}

func (o liveOutput) Write(p []byte) (int, error) {
	o.progress(string(p))
	return o.Output.Write(p)
}

func (t commandTools) runToEnd(ctx context.Context, call Call, command shell.Command, seconds float64) (Result, error) {
	if seconds <= 0 {
		seconds = defaultTimeout
	}
	seconds = min(seconds, maxTimeout)
	output := t.runner.NewOutput()
	command.Output = liveOutput{output, call.Progress}
	code, err := t.shell.Run(ctx, command, time.Duration(seconds*float64(time.Second)))
	output.Close()
	text, notes := output.Take(), t.shell.TakeNotes()
	switch {
	case errors.Is(err, shell.ErrTimeout):
		return Result{Text: withNotes(uncoloured(text), notes...)},
			fmt.Errorf("timed out after %g s, and was killed. Give a longer timeout, or set background for a server", seconds)
	case err != nil:
		return Result{Text: withNotes(uncoloured(text), notes...)}, err
	}
	result := Result{Shown: withNotes(text, notes...), Failed: code != 0, ExitCode: &code}
	if code != 0 {
		if len(notes) == 0 && !command.Permit.Outside {
			notes = append(notes, t.advice(text))
		}
		notes = append(notes, fmt.Sprintf("exit status %d", code))
	} else if text == "" {
		notes = append(notes, "no output")
	} else if len(notes) == 0 && !command.Permit.Outside && refusedWrite(text) {
		notes = append(notes, t.advice("read-only file system"))
	}
	result.Text = withNotes(uncoloured(text), notes...)
	return result, nil
}

// refusedWrite finds a failure that a pipe or a later command hid from the exit
// status. It takes only a line as the shell and its programs write it, since the
// words alone are common in logs and code.
func refusedWrite(output string) bool {
	return strings.Contains(output, ": Read-only file system\n") || strings.Contains(output, ": Operation not permitted\n") ||
		strings.Contains(output, ": Permission denied\n")
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`) })

// uncoloured is output for the model. Many projects force colours, which cost
// tokens and split the words that it copies.
func uncoloured(output string) string {
	if !strings.Contains(output, "\x1b[") {
		return output
	}
	return colours().ReplaceAllString(output, "")
}

func withNotes(text string, notes ...string) string {
	for _, note := range notes {
		if note == "" {
			continue
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += "[" + note + "]"
	}
	return text
}

// advice says what to try when a failure looks like the sandbox's doing.
func (t commandTools) advice(output string) string {
	output = strings.ToLower(output)
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(output, phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case says("connection refused", "econnrefused", "failed to connect", "couldn't connect"):
		return "Sandbox: a service of the user's on localhost is reached only with its port in needs."
	case says("could not resolve", "name resolution", "enotfound", "eai_again", "network is unreachable"):
		return "Sandbox: the network is open only through HTTP_PROXY. A program that cannot use it, such as ssh, needs escalate."
	case says("failed to sign", "couldn't load public key", "no secret key"):
		return "Sandbox: the user's signing key is closed to commands. A signed commit needs escalate."
	case !says("read-only file system", "erofs", "permission denied", "operation not permitted", "resource busy"):
		return ""
	case t.policy.ReadOnly():
		return "Sandbox: this session is read-only. Only $TMPDIR can be written."
	}
	return "If the sandbox caused this: put an outside path to write in needs. Git's config and hooks, credentials and sockets take escalate."
}
