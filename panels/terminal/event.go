package terminal

// Event is a Key, Paste, Mouse, Background or Suspension.
type Event any

// Key is one key press.
type Key struct {
	// Name is the key with its modifiers, in the order of "ctrl+alt+shift+up".
	// A key that types is named by its text, but for "space".
	Name string
	// Text is what the key types, if anything.
	Text string
}

// Paste is all the text of one paste, as the terminal sent it.
type Paste string

// Background is the terminal's answer about its background colour.
type Background struct{ Light bool }

// MouseAction is what the left button or the wheel did.
type MouseAction int

// The mouse actions. Other buttons are not reported.
const (
	Press MouseAction = iota
	Drag
	Release
	WheelUp
	WheelDown
)

// Mouse is an action at a cell of the screen, counted from 0.
type Mouse struct {
	Action MouseAction
	X, Y   int
}

// Suspension is a request from another process that the program call Suspend.
type Suspension struct{}
