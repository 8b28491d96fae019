package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"freegent/app/gateway"
	"freegent/app/protocol"
	"freegent/panels/terminal"
)

const attachName = "attach"

func newAttachCommand() *cobra.Command {
	command := newScreenCommand(attachName, "Open the screen on your background gateway, so that work outlives the terminal", attachEngine)
	addParticipantFlag(command)
	return command
}

func attachEngine(command *cobra.Command, options *protocol.Options) (chosenEngine, error) {
	folders, err := prepareClient(command, options)
	if err != nil {
		return chosenEngine{}, err
	}
	traits, home := ownTraits(command), gatewayHome(folders)
	client, err := home.Ensure(command.Context(), func() error {
		if !terminal.Available() {
			return protocol.Usagef("the screen needs a terminal; to run a gateway without one, use: freegent gateway")
		}
		return startGateway(command.Context(), flagValue(command, "log-file"))
	})
	if err != nil {
		return chosenEngine{}, err
	}
	engine := inGateway(client, folders)
	// Refusing would keep the user from the work that runs there.
	if differences := traits.Differences(client.Traits); len(differences) > 0 {
		engine.Engine = &warningEngine{Engine: client, text: fmt.Sprintf(
			"The gateway keeps the %s that it was started with, and this shell has another. When its work is done, `freegent gateway stop` lets the next attach start afresh.",
			strings.Join(differences, " and "))}
	}
	return engine, nil
}

// startGateway starts one that has nothing of this terminal, folder or keys,
// and returns when it listens.
func startGateway(ctx context.Context, logFile string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	server := exec.Command(program, "gateway", "--background")
	if logFile != "" {
		if logFile, err = filepath.Abs(logFile); err != nil {
			return err
		}
		server.Args = append(server.Args, "--log-file", logFile)
	}
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	server.Dir, server.Env, server.Stdout, server.Stderr = "/", gateway.BackgroundEnvironment(), input, input
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = server.Start()
	if input.Close(); err != nil {
		return fmt.Errorf("cannot start the gateway: %w", err)
	}
	// This only keeps a gateway that ends first from lingering as a zombie.
	go func() { _ = server.Wait() }()
	defer context.AfterFunc(ctx, func() { output.Close() })()
	// It lets go of the pipe when it listens, or says there why it can't.
	said, _ := io.ReadAll(output)
	if len(said) > 0 {
		err = fmt.Errorf("cannot start the gateway: %s", strings.TrimPrefix(strings.TrimSpace(string(said)), "freegent: "))
	}
	return cmp.Or(context.Cause(ctx), err)
}

// warningEngine shows a warning under the first transcript.
type warningEngine struct {
	protocol.Engine
	text  string
	shown sync.Once
}

type warningConn struct {
	protocol.Conn
	engine *warningEngine
}

func (e *warningEngine) Connect(ctx context.Context, options protocol.Options) (protocol.Conn, error) {
	conn, err := e.Engine.Connect(ctx, options)
	if err != nil {
		return nil, err
	}
	return warningConn{conn, e}, nil
}

func (c warningConn) Next(ctx context.Context) ([]protocol.Event, error) {
	events, err := c.Conn.Next(ctx)
	if len(events) > 0 {
		c.engine.shown.Do(func() {
			item := &protocol.Item{ID: "gateway", Kind: protocol.ItemWarning, Text: c.engine.text, Passing: true}
			events = append(events, protocol.Event{Kind: protocol.EventItem, Item: item})
		})
	}
	return events, err
}
