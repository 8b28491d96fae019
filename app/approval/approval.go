// Package approval puts the sandbox's questions to the user, and remembers the answers.
package approval

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/workspace/policy"
)

// Desk shows a question and waits for its answer.
type Desk interface {
	Ask(context.Context, protocol.Question) (protocol.Answer, error)
}

// Approver asks for one session.
type Approver struct {
	// Desk is nil without a screen.
	Desk Desk
	// Yes approves each request once. It does not stand for trust, or for a weaker sandbox.
	Yes     bool
	Config  *config.Config
	Project string
	Mask    func(string) string
	Warn    func(string)

	mu     sync.Mutex
	denied []string
}

// The options of a request, in order.
const (
	once = iota
	thisSession
	thisProject
	everywhere
	refuse
)

// Grants returns what the user has allowed for good, everywhere and in the project.
func (a *Approver) Grants() policy.Grants {
	settings := a.Config.Settings().Sandbox
	here := settings.Projects[a.Project]
	return policy.Grants{
		Hosts:    slices.Concat(settings.Hosts, here.Hosts),
		Paths:    slices.Concat(settings.Paths, here.Paths),
		Ports:    slices.Concat(settings.Ports, here.Ports),
		Commands: slices.Concat(settings.Commands, here.Commands),
		Escalate: slices.Concat(settings.Escalate, here.Escalate),
		Tools:    slices.Concat(settings.Tools, here.Tools),
	}
}

// Ask is a policy.Asker.
func (a *Approver) Ask(ctx context.Context, request policy.Request) (policy.Decision, error) {
	if a.Yes {
		return policy.Decision{Allowed: true}, nil
	}
	if a.Desk == nil {
		if a.deny(request) {
			a.Warn(fmt.Sprintf("Denied: %s. Pass --yes to allow it, or list it under [sandbox] %s in %s.", request, request.Kind, a.Config.File))
		}
		return policy.Decision{Reason: "no user is present to approve it"}, nil
	}
	answer, err := a.Desk.Ask(ctx, a.question(request))
	if err != nil {
		return policy.Decision{}, err
	}
	choice, reason := chosen(answer)
	switch choice {
	case once:
		return policy.Decision{Allowed: true}, nil
	case thisProject:
		a.save(a.Project, request)
	case everywhere:
		a.save("", request)
	case thisSession:
	default:
		a.deny(request)
		if reason != "" {
			reason = "the user says: " + reason
		}
		return policy.Decision{Reason: reason}, nil
	}
	return policy.Decision{Allowed: true, Remember: true}, nil
}

// chosen gives -1 for a question that was declined, or answered with text.
func chosen(answer protocol.Answer) (choice int, text string) {
	if len(answer.Parts) == 0 {
		return -1, ""
	}
	if part := answer.Parts[0]; len(part.Chosen) == 0 || part.Text != "" {
		return -1, strings.TrimSpace(part.Text)
	}
	return answer.Parts[0].Chosen[0], ""
}

func (a *Approver) question(request policy.Request) protocol.Question {
	var title string
	part := protocol.QuestionPart{
		Detail:  request.Command,
		Options: []string{once: "Once", thisSession: "For this session", thisProject: "Always in this project", everywhere: "Always, everywhere", refuse: "No"},
		Other:   "No, and say why…",
	}
	switch request.Kind {
	case policy.Host:
		title, part.Text = "Network", "Allow connections to "+request.Target+"?"
	case policy.Port:
		title, part.Text = "Local service", "Allow connections to port "+request.Target+" on this machine?"
	case policy.Path:
		title, part.Text = "Write", "Allow writing to "+request.Target+"?"
	case policy.Command:
		title, part.Text, part.Detail = "Command", "Run this command? "+request.Reason, request.Target
	case policy.Tool:
		title, part.Text = "Approval", "Allow a call of "+request.Target+"? It may change things outside the sandbox."
	case policy.Escalate:
		// The reason is the model's text, so it is kept short and on one line: the command is what counts.
		reason := fmt.Sprintf("%.200s", strings.Join(strings.Fields(request.Reason), " "))
		title, part.Text, part.Detail = "Outside the sandbox", "Run this with your full access? Reason given: "+reason, request.Target
	}
	part.Loosens = []protocol.Loosening{thisProject: protocol.LoosensSettings, everywhere: protocol.LoosensSettings}
	part.Verdicts = []protocol.Verdict{once: protocol.Once, thisSession: protocol.Always, thisProject: protocol.Always, everywhere: protocol.Always, refuse: protocol.No}
	if request.Kind != policy.Host {
		part.Loosens[once], part.Loosens[thisSession] = protocol.LoosensSandbox, protocol.LoosensSandbox
	}
	part.Text, part.Detail = a.Mask(part.Text), a.Mask(part.Detail)
	return protocol.Question{Title: title, Parts: []protocol.QuestionPart{part}}
}

func (a *Approver) save(project string, request policy.Request) {
	var grant any = request.Target
	if port, err := strconv.Atoi(request.Target); err == nil && request.Kind == policy.Port {
		grant = port
	}
	if err := a.Config.AddGrant(project, string(request.Kind), grant); err != nil {
		a.Warn(fmt.Sprintf("The answer holds for this session only, as it could not be saved: %v", err))
	}
}

// deny reports whether the request is newly denied in this turn.
func (a *Approver) deny(request policy.Request) bool {
	text := a.Mask(request.String())
	a.mu.Lock()
	defer a.mu.Unlock()
	if slices.Contains(a.denied, text) {
		return false
	}
	a.denied = append(a.denied, text)
	return true
}

// TakeDenied returns the requests that were refused since the last call.
func (a *Approver) TakeDenied() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	denied := a.denied
	a.denied = nil
	return denied
}
