package screen_test

import (
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
)

// These time the way from the terminal to the screen and back, the emulator's share included.

var largePaste = strings.Repeat("for i := 0; i < n; i++ { total += value[i] }\n", 2300)

func BenchmarkPasteOf100KB(b *testing.B) {
	screen := harness.New(b).Screen()
	for b.Loop() {
		screen.Paste(largePaste + "the end")
		screen.WaitFor("the end")
		b.StopTimer()
		screen.Press("Ctrl+C")
		screen.WaitForNo("the end")
		b.StartTimer()
	}
}

func BenchmarkTwoKeys(b *testing.B) {
	for name, draft := range map[string]string{"short draft": "text", "100 KB draft": largePaste} {
		b.Run(name, func(b *testing.B) {
			screen := harness.New(b).Screen()
			screen.Paste(draft + "the end")
			screen.WaitFor("the end")
			for b.Loop() {
				screen.Type("§")
				screen.WaitFor("§")
				screen.Press("Backspace")
				screen.WaitForNo("§")
			}
		})
	}
}
