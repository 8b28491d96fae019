package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/aymanbagabas/go-udiff"
)

// varying is what differs between runs of one scenario. A card's time and the
// token rate go altogether, since a quick machine shows none.
var varying = []struct {
	pattern *regexp.Regexp
	stand   string
}{
	{regexp.MustCompile(`/\S*/fg\d+\b`), "ROOT"},
	{regexp.MustCompile(`127\.0\.0\.1:\d+`), "HOST"},
	{regexp.MustCompile(`\d{4}-?\d\d-?\d\d[-T ]\d\d[-:]?\d\d([-:]?\d\d)?(-[0-9a-f]{4,})?`), "DATE"},
	{regexp.MustCompile(`\b[0-9a-f]{8,}\b`), "ID"},
	{regexp.MustCompile(`\b\d+:\d\d(:\d\d)?\b`), "CLOCK"},
	{regexp.MustCompile(`\b\d+(\.\d+)? ?m?s\b`), "TIME"},
	{regexp.MustCompile(`(?m)( ·| +) TIME$`), ""},
	{regexp.MustCompile(`(?m) {2,}(exit \d+)$`), "  $1"},
	{regexp.MustCompile(` [\d.]+[KM]?/s`), ""},
	{regexp.MustCompile(`([↑↓]|ctx )[\d.]+[KM]?`), "${1}N"},
}

// Normalise replaces times, ids, token counts and temporary paths by their names.
func Normalise(screen string) string {
	for _, v := range varying {
		screen = v.pattern.ReplaceAllString(screen, v.stand)
	}
	return screen
}

// WantGolden waits until the normalised screen is as in testdata/NAME.golden.
func (t *Terminal) WantGolden(name string) {
	t.t.Helper()
	path := filepath.Join("testdata", name+".golden")
	screen := func() string { return Normalise(t.Text()) + "\n" }
	if Update {
		t.WaitForQuiet(500 * time.Millisecond)
		check(t.t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t.t, os.WriteFile(path, []byte(screen()), 0o644))
		return
	}
	golden, err := os.ReadFile(path)
	if err != nil {
		t.t.Fatalf("%v: write it with -update", err)
	}
	if !t.await(func() bool { return screen() == string(golden) }) {
		t.t.Fatalf("the screen differs; if it should, run with -update\n%s", udiff.Unified(path, "screen", string(golden), screen()))
	}
}
