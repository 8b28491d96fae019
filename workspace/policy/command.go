package policy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Permit is how one command may run.
type Permit struct {
	// Outside commands run with no sandbox.
	Outside bool
	// ReadOnly commands write to the temp folder alone.
	ReadOnly bool
	// Paths and Ports were granted for this command at least.
	Paths []string
	Ports []int
}

// CheckCommand asks whatever a command has to ask before it starts. Needs are
// paths and local ports, and escalate is the reason to leave the sandbox.
func (p *Policy) CheckCommand(ctx context.Context, command string, needs []string, escalate string) (Permit, error) {
	switch {
	case p.Unbounded():
		return Permit{Outside: true}, p.askToRun(ctx, command, &Permit{})
	case escalate != "" && p.ReadOnly():
		return Permit{}, errors.New("this session is read-only, so no command may leave the sandbox. Run it without escalate, or say what you need")
	case escalate != "":
		return Permit{Outside: true}, p.Allow(ctx, Request{Kind: Escalate, Target: command, Reason: escalate})
	}
	permit := Permit{ReadOnly: p.ReadOnly()}
	for _, need := range needs {
		if need = strings.TrimSpace(need); need == "" {
			continue
		}
		if err := p.checkNeed(ctx, command, need, &permit); err != nil {
			return Permit{}, err
		}
	}
	return permit, p.askToRun(ctx, command, &permit)
}

// CheckInput is CheckCommand for input to a job, which may well be a shell.
func (p *Policy) CheckInput(ctx context.Context, job, input string, permit Permit) error {
	command := job + " <<'INPUT'\n" + strings.TrimSuffix(input, "\n") + "\nINPUT"
	switch {
	case p.ReadOnly() && !permit.ReadOnly:
		return errReadOnly
	case permit.Outside && !p.Unbounded():
		return p.Allow(ctx, Request{Kind: Escalate, Target: command, Reason: "This is input to a job that runs outside the sandbox."})
	}
	return p.askToRun(ctx, command, &permit)
}

func (p *Policy) askToRun(ctx context.Context, command string, permit *Permit) error {
	request := Request{Kind: Command, Target: command}
	switch {
	case p.grants.askEach.Load():
		request.Reason = "This system has no full sandbox."
	case !p.broad() || permit.ReadOnly:
		return nil
	case PlainlyReadOnly(command):
		// Should the judgement be wrong, the sandbox still holds.
		permit.ReadOnly = len(permit.Paths) == 0
		return nil
	case p.mode == Off:
		return nil
	default:
		request.Reason = "The workspace is " + p.root + ", so this command could change any of your files."
	}
	return p.Allow(ctx, request)
}

func (p *Policy) checkNeed(ctx context.Context, command, need string, permit *Permit) error {
	if port, ok := parsePort(need); ok {
		permit.Ports = append(permit.Ports, port)
		return p.Allow(ctx, Request{Kind: Port, Target: strconv.Itoa(port), Command: command})
	}
	if strings.Trim(need, "0123456789") == "" || looksLikeHost(need) || strings.ContainsRune(need, 0) {
		return fmt.Errorf("needs takes paths and local ports (1 to 65535), not %q. Hosts need no entry: the user is asked when the command connects", need)
	}
	// Not resolve: a path in /tmp that has to be asked for is the real one.
	path := realPath(p.absolute(need))
	folder := strings.HasSuffix(need, "/")
	if !exists(path) && !folder && !p.Hidden(path) && !p.guarded(path) {
		// Making a file takes its folder, unless that would give far too much.
		if parent := filepath.Dir(path); exists(parent) && parent != "/tmp" && !Within(p.home, parent) {
			path = parent
		}
	}
	if err := p.allowWrite(ctx, path, command); err != nil {
		return err
	}
	if p.inTemp(path) || WithinAny(path, p.gitLayout().dirs) && !p.broad() {
		return nil
	}
	if !p.broad() && Within(path, p.root) || p.inCache(path) {
		// These can be written anyway, but a socket there is the user's.
		if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeSocket == 0 {
			return nil
		}
		if err := p.Allow(ctx, Request{Kind: Path, Target: path, Command: command}); err != nil {
			return err
		}
	}
	permit.Paths = append(permit.Paths, path)
	return create(path, folder)
}

// create makes a granted path, since only one that exists can be let through.
func create(path string, folder bool) error {
	if exists(path) {
		return nil
	}
	if folder || !strings.Contains(filepath.Base(path)[1:], ".") {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o644)
}

// looksLikeHost matches a URL, and a name with a port.
func looksLikeHost(need string) bool {
	first, _, _ := strings.Cut(need, "/")
	return strings.Contains(first, ":")
}

func parsePort(need string) (int, bool) {
	need = strings.TrimSuffix(strings.TrimPrefix(need, "http://"), "/")
	for _, prefix := range []string{"localhost:", "127.0.0.1:", "[::1]:", "port:", "port ", "tcp:", ":"} {
		need = strings.TrimPrefix(need, prefix)
	}
	port, err := strconv.ParseUint(need, 10, 16)
	return int(port), err == nil && port > 0
}

// GrantedPorts lists the local ports that need no question.
func (p *Policy) GrantedPorts() []int {
	p.grants.Lock()
	defer p.grants.Unlock()
	return slices.Clone(p.grants.Ports)
}
