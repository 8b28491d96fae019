package panels

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"go.uber.org/goleak"

	"freegent/app/feed"
	"freegent/app/protocol"
	"freegent/panels/terminal"
)

func TestMain(m *testing.M) {
	// The tests must not depend on the terminal that they run in, nor reach its clipboard.
	os.Clearenv()
	os.Setenv("TERM", "xterm-256color")
	// The highlighter's clock ends by itself, a second after its last use.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

const (
	enter, esc, tab         = "\r", "\x1b[27u", "\t"
	up, down, left, right   = "\x1b[A", "\x1b[B", "\x1b[D", "\x1b[C"
	pageUp, pageDown, ctrlC = "\x1b[5~", "\x1b[6~", "\x03"
)

// fakeEngine records commands, and answers them as a test has told it to.
type fakeEngine struct {
	*feed.Outbox
	mu       sync.Mutex
	status   protocol.Status
	items    []protocol.Item
	commands []protocol.Command
	answers  map[string]func(context.Context, protocol.Command) (protocol.Reply, error)
}

func newFakeEngine() *fakeEngine {
	return &fakeEngine{
		Outbox:  feed.NewOutbox(),
		answers: map[string]func(context.Context, protocol.Command) (protocol.Reply, error){},
		status: protocol.Status{
			SessionID: "s1", Workspace: "/home/ada/parser", State: protocol.InputRequired, Role: "director", Model: "lab|qwen3",
			Sandbox: "workspace", QueueMode: "followup", Screen: protocol.ScreenSettings{Theme: "auto", Mouse: true, Notify: "bell"},
		},
	}
}

func (e *fakeEngine) Connect(context.Context, protocol.Options) (protocol.Conn, error) {
	e.reset(e.items)
	return e, nil
}

func (e *fakeEngine) Close() error {
	e.Outbox.Close()
	return nil
}

func (e *fakeEngine) Do(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	e.mu.Lock()
	e.commands = append(e.commands, command)
	answer := e.answers[command.Name]
	e.mu.Unlock()
	if answer == nil {
		return protocol.Reply{}, nil
	}
	return answer(ctx, command)
}

func (e *fakeEngine) reply(name string, reply protocol.Reply) {
	e.answers[name] = func(context.Context, protocol.Command) (protocol.Reply, error) { return reply, nil }
}

// hold keeps a command's reply back until release is called.
func (e *fakeEngine) hold(name string, reply protocol.Reply) (release func()) {
	gate := make(chan struct{})
	e.answers[name] = func(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
		select {
		case <-gate:
		case <-ctx.Done():
		}
		return reply, nil
	}
	return func() { close(gate) }
}

func (e *fakeEngine) reset(items []protocol.Item) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.Put(protocol.Event{Kind: protocol.EventReset, Items: items, Status: new(e.status)})
}

func (e *fakeEngine) update(change func(*protocol.Status)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.status)
	e.Put(protocol.Event{Kind: protocol.EventStatus, Status: new(e.status)})
}

func (e *fakeEngine) got(name string) []protocol.Command {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.commands), func(c protocol.Command) bool { return c.Name != name })
}

func busy(status *protocol.Status) { status.State, status.TurnStarted = protocol.Working, time.Now() }

// running is the real screen on a pseudo-terminal, with nothing reading it yet.
type running struct {
	testing.TB
	master *os.File
	// ended is closed, and err set, once Run has returned.
	ended chan struct{}
	err   error
}

func openPty(t testing.TB) (master, device *os.File) {
	master, slave, err := pty.Open()
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	defer slave.Close()
	t.Cleanup(func() { master.Close() })
	// Opened anew, as the real one is, for the sake of deadlines.
	if device, err = os.OpenFile(slave.Name(), os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	return master, device
}

func setSize(t testing.TB, master *os.File, width, height int) {
	want(t, pty.Setsize(master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}), nil)
}

func launch(t testing.TB, config Config, width, height int, typedAhead string) *running {
	master, device := openPty(t)
	r := &running{TB: t, master: master, ended: make(chan struct{})}
	setSize(t, master, width, height)
	r.send(typedAhead)
	ctx, cancel := context.WithCancel(context.Background())
	opened := make(chan struct{})
	go func() {
		defer close(r.ended)
		r.err = run(ctx, config, func() (*terminal.Terminal, error) {
			defer close(opened)
			return terminal.New(device)
		})
	}()
	<-opened
	t.Cleanup(func() {
		cancel()
		<-r.ended
	})
	return r
}

func (r *running) send(keys ...string) {
	if _, err := io.WriteString(r.master, strings.Join(keys, "")); err != nil {
		r.Fatal(err)
	}
}

func (r *running) resize(width, height int) {
	setSize(r, r.master, width, height)
	_ = syscall.Kill(os.Getpid(), syscall.SIGWINCH)
}

// rig watches a running screen through a terminal emulator.
type rig struct {
	*running
	engine *fakeEngine

	mu       sync.Mutex
	emulator *vt.Emulator
	// output is all that was written, and frame the screen after its last whole frame.
	output, frame string
}

func start(t *testing.T, engine *fakeEngine) *rig {
	return watch(launch(t, Config{Engine: engine, Options: protocol.Options{Participant: "ada"}}, 80, 24, ""), engine)
}

func watch(screen *running, engine *fakeEngine) *rig {
	r := &rig{running: screen, engine: engine, emulator: vt.NewEmulator(80, 24)}
	r.emulator.RegisterOscHandler(11, func([]byte) bool { return true })
	go func() {
		for buffer := make([]byte, 1<<16); ; {
			n, err := r.master.Read(buffer)
			if err != nil {
				return
			}
			r.mu.Lock()
			r.output += string(buffer[:n])
			_, _ = r.emulator.Write(buffer[:n])
			if strings.LastIndex(r.output, "\x1b[?2026l") > strings.LastIndex(r.output, "\x1b[?2026h") {
				r.frame = r.emulator.String()
			}
			r.mu.Unlock()
		}
	}()
	return r
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Millisecond) {
		r.mu.Lock()
		done, frame := holds(), r.frame
		r.mu.Unlock()
		if done {
			return
		}
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain for %s:\n%s", what, frame)
		}
	}
}

// see waits for a frame that shows each text, and none of those after a "!".
func (r *rig) see(texts ...string) {
	r.Helper()
	r.until(fmt.Sprintf("%q", texts), func() bool {
		return !slices.ContainsFunc(texts, func(text string) bool {
			text, absent := strings.CutPrefix(text, "!")
			return strings.Contains(r.frame, text) == absent
		})
	})
}

// command waits for the nth command of a name, counted from 1.
func (r *rig) command(name string, n int) protocol.Command {
	r.Helper()
	r.until(fmt.Sprintf("%s number %d", name, n), func() bool { return len(r.engine.got(name)) >= n })
	return r.engine.got(name)[n-1]
}

func (r *rig) waitForEnd() error {
	r.Helper()
	r.until("the screen to close", func() bool {
		select {
		case <-r.ended:
			return true
		default:
			return false
		}
	})
	return r.err
}

func want[T comparable](t testing.TB, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %v, want %v", got, wanted)
	}
}
