package panels

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"freegent/app/protocol"
)

// Each benchmark runs from input at the pseudo-terminal to the end of the frame that it causes.

func benchmarkScreen(b *testing.B, act func(r *running, i int)) {
	for _, lines := range []int{100, 100_000} {
		b.Run(fmt.Sprint(lines, "_lines"), func(b *testing.B) {
			engine := newFakeEngine()
			for i := range lines / 10 {
				engine.items = append(engine.items, protocol.Item{ID: fmt.Sprint(i), Kind: protocol.ItemAssistant, Text: tenLines(i % 10)})
			}
			r := launch(b, Config{Engine: engine}, 120, 40, "")
			buffer := make([]byte, 1<<16)
			awaitFrame := func() {
				for n := 0; !bytes.HasSuffix(buffer[:n], []byte("\x1b[?2026l")); {
					more, err := r.master.Read(buffer[n:])
					if n += more; err != nil {
						b.Fatal(err)
					}
				}
			}
			awaitFrame()
			for i := 0; b.Loop(); i++ {
				act(r, i)
				awaitFrame()
			}
		})
	}
}

func tenLines(n int) string {
	return strings.ReplaceAll("## Step N\n\nThe **parser** drops field N, because `split` stops one short of the end of the line.\n\n"+
		"```go\nfor i := N; i < len(fields); i++ {\n\tout = append(out, fields[i+N])\n}\n```\n- checked case N", "N", fmt.Sprint(n))
}

func BenchmarkKey(b *testing.B) {
	benchmarkScreen(b, func(r *running, i int) { r.send([]string{"a", "\x7f"}[i%2]) })
}

func BenchmarkScroll(b *testing.B) {
	benchmarkScreen(b, func(r *running, i int) { r.send([]string{up, down}[i/20%2]) })
}

func BenchmarkResize(b *testing.B) {
	benchmarkScreen(b, func(r *running, i int) { r.resize(100+i%2*20, 40) })
}

func BenchmarkPaste100KB(b *testing.B) {
	paste := "\x1b[200~" + strings.Repeat("forty bytes of pasted text in each line\r", 2500) + "\x1b[201~"
	benchmarkScreen(b, func(r *running, i int) { r.send([]string{paste, ctrlC}[i%2]) })
}
