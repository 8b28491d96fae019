package app

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"freegent/app/agent"
	"freegent/app/protocol"
	"freegent/app/session"
	mock "freegent/providers/mockmodel"
)

var crowdRounds = flag.Int("crowd", 3, "rounds of TestCrowdOfClients")

// busyModel delegates, writes, plans or just answers, by the request's number.
func busyModel(r mock.Request) mock.Reply {
	switch turn := r.Number % 5; {
	case r.Last().Role == "tool":
	case turn == 0 && slices.Contains(r.Tools, "subtask"):
		return mock.Call("subtask", mock.Args{"task": "one", "role": "director"}).Call("subtask", mock.Args{"task": "two"})
	case turn == 1:
		return mock.Text("Writing.").Call("write", mock.Args{"path": fmt.Sprint("file", r.Number%7), "content": fmt.Sprint(r.Number)}).Call("glob", mock.Args{"pattern": "*"})
	case turn == 2:
		return mock.Call("plan", mock.Args{"steps": []mock.Args{{"text": "a step"}}}).Call("glob", mock.Args{"pattern": "*"}).Call("glob", mock.Args{"pattern": "f*"})
	}
	return mock.Reasoning("Hm.").Text("That is done now.").Pace(4, 0)
}

var crowdCommands = strings.Split("send a,send b,send c,send d,steer e,stop,break,sub-task side,sub-task other,complete,complete,cancel,"+
	"rewind,redo,retry,btw why,queue 1,queue interrupt,queue collect,run build it,status,list-tasks,new-isolated,merge,role coder,role director,"+
	"down,down,down,up", ",")

// TestCrowdOfClients has clients give one family of tasks any command at any
// time. Nothing may hang or panic, and each ends up showing what the journal holds.
func TestCrowdOfClients(t *testing.T) {
	for round := range *crowdRounds {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			defer time.AfterFunc(2*patience, func() {
				_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
				panic("the engine hangs")
			}).Stop()
			r := newRig(t)
			r.engine.Lasting = round%2 == 1
			r.model.Always(mock.Func(busyModel))
			// This one reads nothing until the end.
			slow := r.connect("")
			slow.do(protocol.Send, "begin")
			top := slow.current()

			crowd := make([]*viewer, 3)
			var acting sync.WaitGroup
			for at := range crowd {
				crowd[at] = r.connect(top.journal.ID())
				acting.Go(func() { crowd[at].actAtRandom(rand.New(rand.NewPCG(uint64(round), uint64(at)))) })
			}
			acting.Wait()
			// The last round closes the engine in the middle of it all.
			if round%3 == 2 {
				r.engine.Close()
				return
			}
			for top.family.busy() {
				_, _ = stopAll(t.Context(), top.family.from(top))
			}
			for _, v := range append(crowd, slow) {
				v.wantTranscript()
			}
		})
	}
}

func (v *viewer) actAtRandom(random *rand.Rand) {
	for range 40 {
		name, text, _ := strings.Cut(crowdCommands[random.IntN(len(crowdCommands))], " ")
		switch status := v.current().feed.Status(); {
		case name == "down" && len(status.Subtasks) > 0:
			name, text = protocol.OpenSession, status.Subtasks[random.IntN(len(status.Subtasks))].ID
		case name == "up" && status.Parent != "":
			name, text = protocol.OpenSession, status.Parent
		}
		_, err := v.Do(v.Context(), protocol.Command{Name: name, Text: text})
		if fault, ok := errors.AsType[*agent.Fault](err); ok {
			v.Errorf("%s: %v\n%s", name, fault, fault.Stack)
		} else if errors.Is(err, session.ErrOpenElsewhere) {
			v.Errorf("%s: %v", name, err)
		}
		// Waiting for something to happen spreads the commands over the turns.
		ctx, cancel := context.WithTimeout(v.Context(), time.Duration(random.IntN(8))*time.Millisecond)
		for v.fetch(ctx) == nil {
		}
		cancel()
	}
}

func (v *viewer) wantTranscript() {
	ended, cancel := context.WithCancel(v.Context())
	cancel()
	_ = v.fetch(ended)
	shown := slices.DeleteFunc(v.items, func(item protocol.Item) bool { return item.Passing })
	stored := session.Transcript(v.current().journal.Branch())
	// A reply keeps its place when something is shown between its reasoning and its text.
	for _, items := range [][]protocol.Item{shown, stored} {
		slices.SortStableFunc(items, func(a, b protocol.Item) int { return strings.Compare(a.ID, b.ID) })
	}
	if len(shown)+len(stored) > 0 && !reflect.DeepEqual(shown, stored) {
		v.Errorf("a client shows\n%+v\nand the journal has\n%+v", shown, stored)
	}
	for _, entry := range v.current().journal.Entries() {
		if entry.Level == protocol.ItemError {
			v.Errorf("a turn failed: %s", entry.Text)
		}
	}
}
