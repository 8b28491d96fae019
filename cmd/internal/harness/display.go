package harness

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/color"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// DEC private modes, for Mode.
const (
	ModeCursor    = 25
	ModeMouse     = 1000
	ModeAltScreen = 1049
	ModePaste     = 2004

	modeCursorKeys = 1
	modeAutoWrap   = 7
)

// A program brackets each frame with these (synchronised output).
const (
	frameStart = "\x1b[?2026h"
	frameEnd   = "\x1b[?2026l"
)

// display is the emulated terminal. It shows whole frames only.
type display struct {
	mu       sync.Mutex
	emulator *vt.Emulator
	output   strings.Builder
	// next is closed at the next change.
	next chan struct{}

	modes map[int]bool
	// keyboards is how many kitty keyboard modes are pushed, and otherKeys is xterm's modifyOtherKeys.
	keyboards, otherKeys int
	bells                int
	clipboard            string

	answering sync.WaitGroup
	// watch, if set, is told after each piece of output when that was read.
	watch atomic.Pointer[func(read time.Time)]
}

func newDisplay(options Options, program io.Writer) *display {
	e := vt.NewEmulator(options.Columns, options.Rows)
	d := &display{emulator: e, next: make(chan struct{}), modes: initialModes()}
	if options.Light {
		e.SetDefaultBackgroundColor(color.White)
		e.SetDefaultForegroundColor(color.Black)
	}
	setMode := func(on bool) func(ansi.Mode) {
		return func(mode ansi.Mode) { d.modes[mode.Mode()] = on }
	}
	e.SetCallbacks(vt.Callbacks{EnableMode: setMode(true), DisableMode: setMode(false), Bell: func() { d.bells++ }})
	onCSI := func(prefix, final byte, handle func(ansi.Params)) {
		e.RegisterCsiHandler(ansi.Command(prefix, 0, final), func(params ansi.Params) bool {
			handle(params)
			return true
		})
	}
	onCSI('>', 'u', func(ansi.Params) { d.keyboards++ })
	onCSI('<', 'u', func(ansi.Params) { d.keyboards = max(d.keyboards-1, 0) })
	onCSI('>', 'm', func(params ansi.Params) { d.otherKeys, _, _ = params.Param(1, 0) })
	e.RegisterOscHandler(52, func(data []byte) bool {
		text, _ := base64.StdEncoding.DecodeString(string(data[bytes.LastIndexByte(data, ';')+1:]))
		d.clipboard = string(text)
		return true
	})
	if options.Mute {
		program = io.Discard
	}
	d.answerQueries(program)
	return d
}

func initialModes() map[int]bool { return map[int]bool{ModeCursor: true, modeAutoWrap: true} }

// answerQueries queues the emulator's answers, so that its reading of output
// never waits for the program's reading of input.
func (d *display) answerQueries(program io.Writer) {
	answers := make(chan []byte, 1024)
	d.answering.Go(func() {
		defer close(answers)
		for {
			answer := make([]byte, 256)
			n, err := d.emulator.Read(answer)
			if err != nil {
				return
			}
			answers <- answer[:n]
		}
	})
	d.answering.Go(func() {
		for answer := range answers {
			_, _ = program.Write(answer) // it may have ended
		}
	})
}

// play shows a program's output until it ends.
func (d *display) play(program io.Reader) {
	defer d.answering.Wait()
	// The emulator's own Close races with its Read.
	defer d.emulator.InputPipe().(io.Closer).Close()
	// Reading runs ahead, so that the emulator neither holds the program up nor counts in its times.
	type chunk struct {
		output []byte
		read   time.Time
	}
	chunks := make(chan chunk, 4096)
	go func() {
		defer close(chunks)
		for buffer := make([]byte, 64<<10); ; {
			n, err := program.Read(buffer)
			chunks <- chunk{read: time.Now(), output: bytes.Clone(buffer[:n])}
			if err != nil {
				return
			}
		}
	}()
	var pending []byte
	for chunk := range chunks {
		pending = append(pending, chunk.output...)
		whole := wholeFrames(pending)
		d.show(pending[:whole])
		pending = append(pending[:0], pending[whole:]...)
		if watch := d.watch.Load(); watch != nil {
			(*watch)(chunk.read)
		}
	}
	d.show(pending)
}

// wholeFrames returns the length of the output before any unfinished frame.
func wholeFrames(output []byte) int {
	if start := bytes.LastIndex(output, []byte(frameStart)); start >= 0 && !bytes.Contains(output[start:], []byte(frameEnd)) {
		return start
	}
	if escape := bytes.LastIndexByte(output, ansi.ESC); escape >= 0 && bytes.HasPrefix([]byte(frameStart), output[escape:]) {
		return escape
	}
	return len(output)
}

func (d *display) show(output []byte) {
	if len(output) == 0 {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.output.Write(output)
	_, _ = d.emulator.Write(output) // fails only once closed
	close(d.next)
	d.next = make(chan struct{})
}

func locked[V any](d *display, read func() V) V {
	d.mu.Lock()
	defer d.mu.Unlock()
	return read()
}

func (d *display) changed() <-chan struct{} { return locked(d, func() chan struct{} { return d.next }) }

func (d *display) resize(columns, rows int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.emulator.Resize(max(columns, 1), max(rows, 1))
}

// Output returns every byte that the program has written.
func (d *display) Output() string { return locked(d, d.output.String) }

// Mode reports whether a DEC private mode is set.
func (d *display) Mode(mode int) bool { return locked(d, func() bool { return d.modes[mode] }) }

// Bells counts the rings of the bell.
func (d *display) Bells() int { return locked(d, func() int { return d.bells }) }

// Clipboard returns what was last copied by OSC 52.
func (d *display) Clipboard() string { return locked(d, func() string { return d.clipboard }) }

// leftovers names what differs from a fresh terminal.
func (d *display) leftovers() (left []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, mode := range slices.Sorted(maps.Keys(d.modes)) {
		if d.modes[mode] != initialModes()[mode] {
			left = append(left, fmt.Sprintf("mode ?%d is %t", mode, d.modes[mode]))
		}
	}
	if d.keyboards > 0 || d.otherKeys > 0 {
		left = append(left, "an extended keyboard mode is on")
	}
	// The emulator shows its pen only by writing with it.
	at := d.emulator.CursorPosition()
	_, _ = d.emulator.WriteString("\x1b7 \x1b8")
	if cell := d.emulator.CellAt(at.X, at.Y); cell != nil && !cell.Style.IsZero() {
		left = append(left, "a colour or attribute is on")
	}
	return left
}
