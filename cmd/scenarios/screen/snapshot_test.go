package screen_test

import (
	"fmt"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

const summary = "## Fixed\n\nThe loop in `sum.go` stopped **one short**, so the last value was dropped from every total that it made.\n\n" +
	"| Input | Before | After |\n|---|--:|--:|\n| 1, 2 | 1 | 3 |\n\n```go\nfor i := range values {\n```\n"

// TestSnapshots compares whole screens with testdata. Write them anew with -update.
func TestSnapshots(t *testing.T) {
	t.Parallel()
	for _, size := range []harness.Options{{Columns: 80, Rows: 24}, {Columns: 140, Rows: 44}} {
		folder := fmt.Sprintf("%dx%d", size.Columns, size.Rows)
		t.Run(folder, func(t *testing.T) {
			s := newScene(t, mock.Reasoning("The bound looks wrong.").Call("read", mock.Args{"path": "sum.go"}), fixSum, mock.Text(summary))
			s.Write("sum.go", brokenSum)
			s.Write("sum_test.go", sumTest)
			s.Write("docs/usage.md", "")
			// The sandbox that a machine allows would show in the status bar.
			s.Terminal = s.StartScreen(size, "--sandbox", "off")
			s.WaitUntilReady()
			snapshot := func(name string) {
				t.Helper()
				s.WantGolden(folder + "/" + name)
			}
			snapshot("start")

			s.Ask("the sum is wrong", "range values")
			snapshot("turn")
			for _, panel := range []string{"model", "role", "project", "tasks", "history"} {
				s.Submit("/" + panel)
				snapshot(panel)
				s.Press("Esc")
			}

			s.Type("/rew")
			snapshot("menu")
			s.Press("Ctrl+U")

			gate := mock.NewGate()
			s.Model.Add(mock.Text("One thing first.").Hold(gate).Call("ask_user", askUser(sizes, colour)))
			s.run("now the docs", "One thing first.")
			s.Submit("also add a test")
			snapshot("queue")
			gate.Release()
			snapshot("question")
		})
	}
}
