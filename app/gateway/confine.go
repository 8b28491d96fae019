package gateway

import (
	"cmp"
	"context"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"freegent/app/protocol"
)

const readOnly = "read-only"

// Confined is an engine for clients who may use a gateway but not loosen its
// policy. It lists what they may do, so whatever the protocol gains is refused
// to them until it is added here.
type Confined struct {
	Engine protocol.Engine
	// Options are the gateway's own: its folder, environment, configuration, model and sandbox.
	Options protocol.Options
	// AllowEscalation lets them approve, for one session, what reaches beyond the sandbox.
	AllowEscalation bool
}

// Connect implements protocol.Engine.
func (c Confined) Connect(ctx context.Context, asked protocol.Options) (protocol.Conn, error) {
	options, err := c.options(asked)
	if err != nil {
		return nil, err
	}
	conn, err := c.Engine.Connect(ctx, options)
	if err != nil {
		return nil, err
	}
	return &confinedConn{Conn: conn, allowEscalation: c.AllowEscalation}, nil
}

func onlyThere(what string) error {
	return protocol.Usagef("a client on the network can't %s: that is decided on the gateway's machine", what)
}

// take moves a field out, so that what remains is what was not allowed.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

func (c Confined) options(asked protocol.Options) (protocol.Options, error) {
	options := c.Options
	options.Confined = true
	options.Resume, options.SessionKey, options.Ephemeral = take(&asked.Resume), take(&asked.SessionKey), take(&asked.Ephemeral)
	options.Agent, options.Role = take(&asked.Agent), take(&asked.Role)
	options.Effort, options.Verbose = take(&asked.Effort), take(&asked.Verbose)
	options.Interactive, options.Participant = take(&asked.Interactive), take(&asked.Participant)
	if CheckParticipant(options.Participant) != nil {
		options.Participant = "remote"
	}

	// As Provider or Model, a client's choice would be paired with the gateway's key and address.
	provider, model := take(&asked.Provider), take(&asked.Model)
	if provider != "" && model != "" {
		provider += "|" + model
	}
	if options.KeepModel = cmp.Or(take(&asked.KeepModel), provider, model); options.KeepModel == options.Model {
		options.KeepModel = ""
	}
	if fallbacks := take(&asked.Fallbacks); len(fallbacks) > 0 {
		options.Fallbacks = fallbacks
	}

	sandbox, yes := take(&asked.Sandbox), take(&asked.Yes)
	if sandbox == readOnly {
		options.Sandbox = readOnly
	}
	switch err := refuseOwnServer(asked); {
	case err != nil:
		return options, err
	case sandbox != "" && sandbox != options.Sandbox:
		return options, onlyThere("choose a --sandbox other than read-only")
	case yes && !options.Yes:
		return options, onlyThere("pass --yes")
	case asked.Workspace != "":
		return options, onlyThere("choose the --workspace")
	case asked.Config != "":
		return options, onlyThere("choose the --config")
	case len(asked.Environment) > 0:
		return options, onlyThere("bring its environment")
	}
	rest := reflect.ValueOf(asked)
	for field, value := range rest.Fields() {
		if !value.IsZero() && (value.Kind() != reflect.Slice && value.Kind() != reflect.Map || value.Len() > 0) {
			return options, onlyThere("set the option " + field.Name)
		}
	}
	return options, nil
}

type confinedConn struct {
	protocol.Conn
	allowEscalation bool
	// status is the latest that the client was sent, before its question was narrowed.
	status atomic.Pointer[protocol.Status]
}

// Next narrows each question to the answers that the client may give.
func (c *confinedConn) Next(ctx context.Context) ([]protocol.Event, error) {
	events, err := c.Conn.Next(ctx)
	for at, event := range events {
		if event.Status == nil {
			continue
		}
		if c.status.Store(event.Status); event.Status.Question != nil {
			status := *event.Status
			status.Question = c.narrow(*status.Question)
			events[at].Status = &status
		}
	}
	return events, err
}

// offered returns the indexes of the options that the client may choose.
func (c *confinedConn) offered(part protocol.QuestionPart) (indexes []int) {
	for at := range part.Options {
		if at >= len(part.Loosens) || part.Loosens[at] == "" || part.Loosens[at] == protocol.LoosensSandbox && c.allowEscalation {
			indexes = append(indexes, at)
		}
	}
	return indexes
}

func (c *confinedConn) narrow(question protocol.Question) *protocol.Question {
	question.Parts = slices.Clone(question.Parts)
	for at, part := range question.Parts {
		narrowed := &question.Parts[at]
		narrowed.Options, narrowed.Loosens, narrowed.Verdicts = nil, nil, nil
		for _, index := range c.offered(part) {
			narrowed.Options = append(narrowed.Options, part.Options[index])
			if index < len(part.Verdicts) {
				narrowed.Verdicts = append(narrowed.Verdicts, part.Verdicts[index])
			}
		}
		if len(narrowed.Options) == 1 && len(part.Options) > 1 {
			narrowed.Text = "Only a client on the gateway's machine can allow this. " + part.Text
		}
	}
	return &question
}

// widen turns an answer to the narrowed question into one to the engine's.
func (c *confinedConn) widen(answer *protocol.Answer, question *protocol.Question) (*protocol.Answer, error) {
	if answer == nil || question == nil || question.ID != answer.QuestionID {
		return nil, &protocol.Error{Kind: protocol.ErrorFailed, Message: "that question has already been settled"}
	}
	misfit := protocol.Usagef("the answer does not fit the question")
	if len(answer.Parts) > len(question.Parts) {
		return nil, misfit
	}
	widened := &protocol.Answer{QuestionID: answer.QuestionID}
	for at, part := range answer.Parts {
		offered := c.offered(question.Parts[at])
		for _, index := range take(&part.Chosen) {
			if index < 0 || index >= len(offered) {
				return nil, misfit
			}
			part.Chosen = append(part.Chosen, offered[index])
		}
		widened.Parts = append(widened.Parts, part)
	}
	return widened, nil
}

// Do runs a command if it is one of those allowed.
func (c *confinedConn) Do(ctx context.Context, command protocol.Command) (_ protocol.Reply, err error) {
	if slash, ok := protocol.FindSlash(command.Name); ok {
		command.Name = slash.Name
	}
	status := cmp.Or(c.status.Load(), &protocol.Status{Sandbox: readOnly})
	if command.Name == protocol.SendAnswer {
		command.Answer, err = c.widen(command.Answer, status.Question)
	} else if command.Name == "complete" && status.Isolated {
		// Completing a copy merges it.
		err = checkCommand(protocol.Command{Name: "merge"}, strings.HasPrefix(status.Sandbox, readOnly))
	} else {
		err = checkCommand(command, strings.HasPrefix(status.Sandbox, readOnly))
	}
	if err != nil {
		return protocol.Reply{}, err
	}
	return c.Conn.Do(ctx, command)
}

func checkCommand(command protocol.Command, readOnly bool) error {
	switch command.Name {
	case protocol.Send, protocol.Withdraw, protocol.AddShellRun, protocol.OpenSession, protocol.NewIsolated, protocol.Dismiss,
		protocol.ListDetached, protocol.ListModels, protocol.RefreshModels, protocol.ListProviders, protocol.ListRoles,
		protocol.ListSettings, protocol.ListSessions, protocol.ListTasks, protocol.ListHistory, protocol.ShowPoint,
		protocol.ListTrace, protocol.ListFolder, protocol.FindFiles, protocol.PreviewFile, protocol.LoadImage,
		"stop", "break", "queue", "steer", "cancel", "btw", "status", "context", "compact", "diff", "clear", "resume",
		"role", "agent", "effort", "verbose", "sub-task", "run", "complete":
		return nil
	case "rewind", "redo", "retry", "merge", protocol.RestorePoint, "export":
		if readOnly {
			return onlyThere("change files in a read-only session")
		}
		// Files such as .git/config and .env decide what runs and where code goes.
		if name := command.Text; command.Name == "export" && name != "" && (path.Ext(name) != ".md" || strings.Contains("/"+name, "/.")) {
			return protocol.Usagef("over the network, /export takes a name that ends in .md and is not hidden")
		}
		return nil
	case "model":
		if slices.Contains(strings.Fields(command.Text), "--save") {
			return onlyThere("save the default model")
		}
		return nil
	case "set":
		key, _, _ := strings.Cut(command.Text, " ")
		if command.Text == "" || slices.Contains([]string{"theme", "mouse", "notify", "verbose", "thinking_level", "queue_mode"}, strings.TrimPrefix(key, "fg_")) {
			return nil
		}
		return onlyThere("set " + key)
	case protocol.SaveSetup, protocol.FindLocalModels:
		return onlyThere("set up a model")
	}
	return onlyThere("use " + command.Name)
}
