package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"freegent/app/deliver"
	"freegent/app/headless"
	"freegent/app/protocol"
)

// agentRun is one run of `agent` or `agent exec`.
type agentRun struct {
	options  protocol.Options
	delivery deliveryFlags
	output   agentOutput
	route    *deliver.Route
}

func newAgentCommand() *cobra.Command {
	command := new(agentRun).command("agent --message TEXT", "Run one turn without a screen, and print the reply")
	command.Flags().String("session-key", "", "use the session named `KEY`, and start it if need be")
	command.Flags().String("session-id", "", "go on with the session `ID`")

	exec := (&agentRun{options: protocol.Options{Ephemeral: true}}).command("exec [TEXT]", "Run one turn that leaves no session behind, as in CI")
	exec.Flags().Lookup("resume").Hidden = true
	command.AddCommand(exec)
	return command
}

func (a *agentRun) command(use, short string) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs, RunE: a.run}
	addSessionFlags(command, &a.options)
	addGatewayFlags(command)
	a.delivery.addTo(command)
	flags := command.Flags()
	flags.StringP("message", "m", "", "send `TEXT`")
	flags.String("message-file", "", "send the text in `FILE`, or with - standard input")
	flags.StringVar(&a.options.Verbose, "verbose", "", "show tool calls on standard error, `on|off`; stays with the session")
	flags.String("timeout", "", "stop after `SECONDS`, with exit status 124 (default: no limit)")
	flags.BoolVar(&a.output.json, "json", false, "print one JSON object, whatever the outcome")
	flags.BoolVar(&a.output.events, "events", false, "print the events as JSON lines, in place of the reply")
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		// The parser may have stopped before it came to the flag.
		a.output.json = a.output.json || slices.Contains(os.Args, "--json")
		return a.output.finish(headless.Result{}, nil, command.Root().FlagErrorFunc()(command, err), 0)
	})
	return command
}

func (a *agentRun) run(command *cobra.Command, args []string) error {
	started := time.Now()
	// A plain reply is the last thing that happens, so there is nothing to outlive.
	if a.output.events || a.delivery.wanted {
		outliveClosedPipes()
	}
	ctx, cancel, err := withTimeout(command)
	defer cancel()
	// Finding a gateway counts towards the timeout too.
	command.SetContext(ctx)
	var result headless.Result
	if err == nil {
		result, err = a.turn(command, args)
	}
	err = a.output.printReply(result, err)

	var delivery *deliver.Outcome
	if a.route != nil {
		delivery = new(a.route.Deliver(ctx, result.Turn, deliver.Origin{SessionID: result.Status.SessionID, SessionKey: result.Status.SessionKey}))
		if delivery.Lost() {
			err = cmp.Or[error](context.Cause(ctx), &protocol.Error{Kind: "delivery", Message: delivery.String()})
		} else if err == nil && delivery.Status == deliver.Suppressed {
			say(delivery.String())
		}
	}
	return a.output.finish(result, delivery, err, time.Since(started))
}

// turn checks all that it can before it opens a session.
func (a *agentRun) turn(command *cobra.Command, args []string) (none headless.Result, err error) {
	// An empty value is most likely a variable that was not set.
	for _, name := range []string{"session-key", "session-id", "resume", "message-file", "to", "channel", "reply-to", "reply-channel", "reply-account"} {
		if command.Flags().Changed(name) && strings.TrimSpace(flagValue(command, name)) == "" {
			return none, protocol.Usagef("--%s is empty", name)
		}
	}
	script := headless.Script{Say: say}
	if script.Message, err = a.message(command, args); err != nil {
		return none, err
	}
	if a.route, err = a.delivery.route(command); err != nil {
		return none, err
	} else if a.route != nil {
		a.route.Waiting = say
	}
	if err := a.chooseSession(command); err != nil {
		return none, err
	}
	engine, err := connectEngine(command, &a.options)
	if err != nil {
		return none, err
	}
	defer engine.close()
	if script.Options = a.options; a.output.events {
		script.Events = printLines[protocol.Event]
	}
	return headless.Run(command.Context(), engine, script)
}

func (a *agentRun) message(command *cobra.Command, args []string) (string, error) {
	flags, isExec := command.Flags(), a.options.Ephemeral
	inFlag, inFile := flags.Changed("message"), flags.Changed("message-file")
	switch {
	case len(args) > 0 && !isExec:
		return "", protocol.Usagef("%q is no command or flag: give the message with --message (-m), in quotes", args[0])
	case len(args) > 1:
		return "", protocol.Usagef("exec takes one TEXT, not %d: put it in quotes", len(args))
	case inFlag && inFile || len(args) > 0 && (inFlag || inFile):
		return "", protocol.Usagef("give the message once: with --message (-m) or with --message-file, not both, and not beside exec's TEXT")
	case inFlag:
		return flagValue(command, "message"), headless.CheckMessage(flagValue(command, "message"), "--message")
	case inFile:
		return headless.ReadMessage(command.Context(), flagValue(command, "message-file"))
	case len(args) > 0 && args[0] != headless.StandardInput:
		return args[0], headless.CheckMessage(args[0], "the command line")
	case len(args) > 0 || isExec && inputIsRedirected():
		return headless.ReadMessage(command.Context(), headless.StandardInput)
	}
	return "", protocol.Usagef("give the message with --message (-m) or --message-file")
}

func inputIsRedirected() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

func (a *agentRun) chooseSession(command *cobra.Command) error {
	switch given := firstGiven(command, "session-key", "session-id", "resume", "to"); {
	case a.options.Ephemeral && given == "resume":
		return protocol.Usagef("exec keeps no session, so it takes no --resume: use `freegent agent`")
	case a.options.Ephemeral:
	case given == "session-key":
		return headless.UseKey(&a.options, flagValue(command, given))
	case given == "session-id":
		a.options.Resume = flagValue(command, given)
	case given == "to":
		key, err := a.delivery.sessionKey(command)
		if err != nil {
			return err
		}
		return headless.UseKey(&a.options, key)
	}
	return nil
}

func withTimeout(command *cobra.Command) (context.Context, context.CancelFunc, error) {
	text := cmp.Or(flagValue(command, "timeout"), "0")
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds >= 0 && seconds <= math.MaxInt32) {
		return command.Context(), func() {}, protocol.Usagef("--timeout takes a number of seconds, or 0 for no limit, not %q", text)
	}
	if seconds == 0 {
		return command.Context(), func() {}, nil
	}
	cause := &protocol.Error{Kind: headless.ErrorTimeout, Message: fmt.Sprintf("timed out after %s s (--timeout)", text)}
	ctx, cancel := context.WithTimeoutCause(command.Context(), time.Duration(seconds*float64(time.Second)), cause)
	return ctx, cancel, nil
}
