//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// table gathers samples by row and column.
type table struct {
	corner  string
	columns []string
	rows    []string
	cells   map[string][]cell
}

type cell struct {
	values   []float64
	failures []error
}

// add counts a sample's values only if it passed its check.
func (t *table) add(row string, column int, values []float64, failure error) {
	if t.cells == nil {
		t.cells = map[string][]cell{}
	}
	if t.cells[row] == nil {
		t.rows, t.cells[row] = append(t.rows, row), make([]cell, len(t.columns))
	}
	if c := &t.cells[row][column]; failure != nil {
		c.failures = append(c.failures, failure)
	} else {
		c.values = append(c.values, values...)
	}
}

func (t *table) failed(column int) bool {
	return slices.ContainsFunc(t.rows, func(row string) bool { return len(t.cells[row][column].failures) > 0 })
}

// figure is the median, or the 99th percentile in a row that says so.
func (c cell) figure(row string) float64 {
	sorted := slices.Sorted(slices.Values(c.values))
	switch n := len(sorted); {
	case n == 0:
		return math.Inf(1)
	case strings.Contains(row, "p99"):
		return sorted[(n*99+99)/100-1]
	default:
		return (sorted[(n-1)/2] + sorted[n/2]) / 2
	}
}

// print writes Markdown. With ratios, the last column sets the best of the others against the first.
func (t *table) print(out io.Writer, ratios bool) {
	line := func(cells ...string) { fmt.Fprintln(out, "|", strings.Join(cells, " | "), "|") }
	head := append([]string{t.corner}, t.columns...)
	if ratios {
		head = append(head, "Best peer / freegent")
	}
	line(head...)
	fmt.Fprintln(out, "|---|"+strings.Repeat("--:|", len(head)-1))
	var notes []string
	for _, row := range t.rows {
		texts, figures := []string{row}, []float64{}
		for column, c := range t.cells[row] {
			figures = append(figures, c.figure(row))
			text := number(figures[column])
			if len(c.failures) > 0 {
				cause, _, _ := strings.Cut(c.failures[0].Error(), "\n")
				note := fmt.Sprintf("%s: %d failed and not counted: %.200s", t.columns[column], len(c.failures), cause)
				if !slices.Contains(notes, note) {
					notes = append(notes, note)
				}
				text += fmt.Sprintf(" (%d)", slices.Index(notes, note)+1)
			}
			texts = append(texts, text)
		}
		if ratios && math.IsInf(figures[0], 0) {
			texts = append(texts, number(figures[0]))
		} else if ratios {
			texts = append(texts, number(slices.Min(figures[1:])/figures[0]))
		}
		line(texts...)
	}
	for i, note := range notes {
		fmt.Fprintf(out, "\n(%d) %s\n", i+1, note)
	}
}

func number(value float64) string {
	switch {
	case math.IsInf(value, 0) || math.IsNaN(value):
		return "n/a"
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}
