package panels

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"freegent/app/protocol"
)

func TestKeysTypedDuringTheStartAreKept(t *testing.T) {
	engine := newFakeEngine()
	r := watch(launch(t, Config{Engine: engine}, 80, 24, "first\rsecond"), engine)
	r.see("> second")
	want(t, r.command(protocol.Send, 1).Text, "first")
}

func TestASlowCommandKeepsTheOrderButHoldsUpNoStopOrPanel(t *testing.T) {
	engine := newFakeEngine()
	release := engine.hold("compact", protocol.Reply{})
	engine.reply(protocol.ListRoles, protocol.Reply{Roles: []protocol.RoleInfo{{Name: "coder"}}})
	r := start(t, engine)
	r.send("/compact\rone\rtwo\r\x1bx\x1br")
	r.command("stop", 1)
	r.see("coder", "waiting for /compact", "waiting: one", "waiting: two")
	want(t, len(engine.got(protocol.Send)), 0)
	release()
	want(t, r.command(protocol.Send, 1).Text+r.command(protocol.Send, 2).Text, "onetwo")
	r.see("!waiting")
}

func TestAReplyOutlivesTheResetThatItsCommandCaused(t *testing.T) {
	engine := newFakeEngine()
	engine.answers["rewind"] = func(_ context.Context, command protocol.Command) (protocol.Reply, error) {
		engine.reset([]protocol.Item{{ID: "1", Kind: protocol.ItemUser, Text: "kept " + command.Text}})
		return protocol.Reply{Text: "restored " + command.Text, Recall: "taken back"}, nil
	}
	r := start(t, engine)
	for i := range 20 {
		r.send(fmt.Sprintf("/rewind %d.\r", i))
		r.see(fmt.Sprintf("kept %d.", i), fmt.Sprintf("restored %d.", i))
	}
	r.send("\x10")
	r.see("> taken back")
}

func TestARefusedMessageComesBack(t *testing.T) {
	engine := newFakeEngine()
	engine.answers[protocol.Send] = func(context.Context, protocol.Command) (protocol.Reply, error) {
		return protocol.Reply{}, errors.New("the disk is full")
	}
	r := start(t, engine)
	r.send("my words\r")
	r.see("the disk is full", "> my words")
}

func TestStoppingTakesTwoPresses(t *testing.T) {
	engine := newFakeEngine()
	busy(&engine.status)
	r := start(t, engine)
	r.send(esc, "x", esc)
	r.see("Press Esc again to stop", "> x")
	want(t, len(engine.got("stop")), 0)
	r.send(esc)
	r.command("stop", 1)

	r.send(ctrlC, ctrlC)
	r.command("break", 1)
	r.command("stop", 2)
	r.see("> x")
}

func TestQuittingAsksWhileAJobRuns(t *testing.T) {
	engine := newFakeEngine()
	engine.status.Jobs = []protocol.Job{{ID: "1", Command: "npm run dev"}}
	r := start(t, engine)
	r.see("1 job running")
	r.send(ctrlC)
	r.see("Quit with 1 background job still running?")
	r.send("n")
	r.see("!Quit with")
	r.send("/exit\ry")
	want(t, r.waitForEnd(), nil)
}

func TestALostEngineEndsTheScreenWithTheCause(t *testing.T) {
	r := start(t, newFakeEngine())
	r.see("Enter to send as ada")
	r.engine.Outbox.Close()
	if err := r.waitForEnd(); err == nil || !strings.Contains(err.Error(), "connection to the engine was lost") {
		t.Errorf("it ended with %v", err)
	}
}

func TestRebinding(t *testing.T) {
	engine := newFakeEngine()
	engine.status.Screen.Keys = map[string]string{"help": "F9, Ctrl+T", "modle": "f8", "stop": "hyper+x"}
	r := start(t, engine)
	r.see("F9 help", `keys.modle is ignored`, `"hyper+x" is not a key`)
	r.send("\x1bhab\x14")
	r.see("─ Help", "> ab")
	r.send("\x1bx")
	r.command("stop", 1)
}

func TestSearchingAndScrollingTheLog(t *testing.T) {
	engine := newFakeEngine()
	for i := range 100 {
		engine.items = append(engine.items, protocol.Item{ID: fmt.Sprint(i), Kind: protocol.ItemNotice, Text: fmt.Sprintf("row %d of group%d", i, i%40)})
	}
	r := start(t, engine)
	r.see("row 99")
	r.send(tab, "/group15\r", "n")
	r.see("row 55", "!row 99", "more below")
	r.send("n")
	r.see("row 15")
	r.send(esc, "/absent")
	r.see("no match")
	r.send(esc, "G", "hello")
	r.see("row 99", "> hello", "!more below")
}

func TestTheThemeFollowsTheTerminalsAnswer(t *testing.T) {
	r := start(t, newFakeEngine())
	r.see("director")
	r.send("\x1b]11;rgb:ffff/ffff/ffff\x1b\\")
	r.until("the light status bar", func() bool { return strings.Contains(r.output, "48;5;254") })
	r.see("!rgb")
}

func TestTheStatusBarDropsItsLeastUsefulPartsFirst(t *testing.T) {
	status := newFakeEngine().status
	status.Context, status.Window, status.Rate = 4200, 128_000, 84
	status.Usage = protocol.Usage{Input: 3100, Output: 210, Cost: 0.02}
	status.State, status.TurnStarted = protocol.Working, time.Now().Add(time.Hour)
	for width, wanted := range map[int]string{
		100: "director · lab|qwen3 · WORKING 0:00 · ↑3.1K ↓210 84/s · ctx 4.2K/128K · $0.02 · sandbox",
		80:  "director · lab|qwen3 · WORKING 0:00 · ctx 4.2K/128K · $0.02 · sandbox",
		44:  "lab|qwen3 · WORKING 0:00 · ctx 4.2K/128K",
		14:  "WORKING 0:00",
	} {
		want(t, strings.TrimSpace(statusBar(&status, 0, width).String()), wanted)
	}
	status.Offline = true
	want(t, strings.TrimSpace(statusBar(&status, 0, 16).String()), "reconnecting…")
	status.Offline, status.Sandbox = false, "off"
	want(t, strings.TrimSpace(statusBar(&status, 0, 30).String()), "WORKING 0:00 · sandbox off")
}
