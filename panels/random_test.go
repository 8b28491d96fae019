package panels

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

var randomSteps = flag.Int("steps", 6000, "how many random steps the screen is put through")

// inOrder runs posted work when the test says so, which keeps it on one goroutine.
type inOrder chan func()

func (q inOrder) Post(work func())       { q <- work }
func (q inOrder) PostLazily(work func()) { q <- work }

// engineOfMany gives each window an engine of its own.
type engineOfMany struct{}

func (engineOfMany) Connect(ctx context.Context, options protocol.Options) (protocol.Conn, error) {
	return stockedEngine().Connect(ctx, options)
}

var awkwardTexts = []string{
	"", " ", "plain words", "日本語のテキスト", "👩‍👩‍👧‍👦🇩🇪", "e\u0301\u0301", "\u0301", "\x1b[2J\x1b]52;c;AA\a", "a\tb\r\nc\rd\n", "\xff\u202e\u200b",
	strings.Repeat("long ", 300), "# Title\n\n| a | b |\n|---|---|\n| 1 | 界 |\n\n```go\nfunc f() {}\n```\n",
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func TestRandomKeysPastesAndResizes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 11))
	master, device := openPty(t)
	term, err := terminal.New(device)
	if err != nil {
		t.Fatal(err)
	}
	defer term.Close()
	go func() { _, _ = io.Copy(io.Discard, master) }()
	posted := make(inOrder, 1<<16)
	config := Config{Engine: engineOfMany{}}
	first, _ := connect(t.Context(), config)
	s := newScreen(context.Background(), config, term, posted)
	s.begin(first, &inputLine{})
	defer s.close()

	var keys []string
	for _, group := range keyTable {
		for _, b := range group.bindings {
			if b.action != actSuspend && b.action != actEditor { // these hand the terminal to another program
				keys = append(keys, strings.Fields(b.keys)...)
			}
		}
	}
	press := func(name string) {
		key := terminal.Key{Name: name}
		if len([]rune(name)) == 1 {
			key.Text = name
		}
		s.Handle(key)
	}

	width, height := 80, 24
	for step := range *randomSteps {
		text := pick(random, awkwardTexts...)
		switch random.IntN(14) {
		case 0:
			width, height = 1+random.IntN(pick(random, 3, 30, 150)), 1+random.IntN(pick(random, 3, 14, 50))
			setSize(t, master, width, height)
			term.Repaint()
		case 1:
			s.Handle(terminal.Paste(text))
		case 2:
			s.Handle(terminal.Mouse{Action: terminal.MouseAction(random.IntN(5)), X: random.IntN(width+2) - 1, Y: random.IntN(height+2) - 1})
		case 3:
			s.slash(pick(random, protocol.Slashes...), pick(random, "", "", "", "2", "--isolated"))
		case 4:
			kind := pick(random, protocol.ItemUser, protocol.ItemAssistant, protocol.ItemTool, protocol.ItemError)
			id := fmt.Sprint(step / 40)
			s.apply(s.window, pick(random,
				protocol.Event{Kind: protocol.EventItem, Item: &protocol.Item{ID: id, Kind: kind, Text: text, Live: true, Tool: &protocol.ToolCard{Name: "shell"}}},
				protocol.Event{Kind: protocol.EventDelta, ID: id, Text: text},
			))
		case 5:
			status := newFakeEngine().status
			pick(random, busy, agentAsks, approval(text), func(*protocol.Status) {}, func(status *protocol.Status) {
				status.Model, status.Role, status.Activity = pick(random, "", text), text, text
				status.Queue = make([]protocol.QueuedMessage, random.IntN(7))
				status.Title, status.Parent = text, text
				status.Plan, status.Subtasks = []protocol.PlanStep{{Text: text}}, make([]protocol.Subtask, random.IntN(4))
				status.Jobs = []protocol.Job{{ID: text, Command: text}}
			})(&status)
			s.apply(s.window, protocol.Event{Kind: pick(random, protocol.EventStatus, protocol.EventStatus, protocol.EventReset), Status: &status})
		case 6, 7:
			press(pick(random, "a", "/", "@", "1", "2", "3", " ", "界"))
		case 8, 9, 10:
			press(pick(random, "enter", "esc", "tab", "up", "down"))
		default:
			press(pick(random, keys...))
		}
		for len(posted) > 0 {
			(<-posted)()
		}
		if random.IntN(4) > 0 {
			s.Draw()
			term.Flush()
			checkFrame(t, s.draw(width, height), width, height)
		}
	}
}

// checkFrame holds that the areas tile the screen, and show nothing but printable text.
func checkFrame(t *testing.T, f frame, width, height int) {
	covered := make([]int, width*height)
	for _, area := range f.areas {
		for cell := range area.Width * area.Height {
			covered[(area.Y+cell/area.Width)*width+area.X+cell%area.Width]++
		}
		for _, row := range area.Rows {
			if text := row.String(); style.Clean(text) != text || strings.ContainsAny(text, "\n\t") {
				t.Fatalf("%s shows %q", area.Name, text)
			}
		}
	}
	if cell := slices.IndexFunc(covered, func(times int) bool { return times != 1 }); cell >= 0 {
		t.Fatalf("at %d×%d, %d areas cover row %d, column %d", width, height, covered[cell], cell/width, cell%width)
	}
}
