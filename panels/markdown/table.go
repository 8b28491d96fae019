package markdown

import (
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"freegent/panels/style"
)

// narrowestColumn is the least that a column is squeezed to. A table that
// can't give that to each is listed record by record instead.
const narrowestColumn = 8

type cell []style.Line

func (t *tree) table(table *gfm.Table, width int) []style.Line {
	var records [][]cell
	widths := make([]int, len(table.Alignments))
	ink := style.Bold
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		record := make([]cell, len(widths))
		for i, node := 0, row.FirstChild(); node != nil && i < len(widths); i, node = i+1, node.NextSibling() {
			record[i] = t.inline(node, ink)
			for _, line := range record[i] {
				widths[i] = max(widths[i], line.Width(), 1)
			}
		}
		records, ink = append(records, record), style.Plain
	}
	if !squeeze(widths, width-3*len(widths)-1) {
		return listRecords(records, width)
	}

	drawn := make([][]style.Line, len(records))
	for i, record := range records {
		drawn[i] = drawRecord(record, widths, table.Alignments)
	}
	// Rules between records help only where some take several rows.
	ruled := slices.ContainsFunc(drawn[1:], func(rows []style.Line) bool { return len(rows) > 1 })
	rows := []style.Line{rule("┌", "┬", "┐", widths)}
	between := rule("├", "┼", "┤", widths)
	for i, record := range drawn {
		if i == 1 || i > 1 && ruled {
			rows = append(rows, between)
		}
		rows = append(rows, record...)
	}
	return append(rows, rule("└", "┴", "┘", widths))
}

// squeeze narrows the widest columns until all fit in room.
func squeeze(widths []int, room int) bool {
	left := len(widths)
	for _, width := range slices.Sorted(slices.Values(widths)) {
		if width*left > room {
			break
		}
		room, left = room-width, left-1
	}
	if left == 0 {
		return true
	}
	share, spare := room/left, room%left
	for i, width := range widths {
		if width > share {
			widths[i] = share + min(spare, 1)
			spare = max(spare-1, 0)
		}
	}
	return share >= narrowestColumn
}

func rule(left, middle, right string, widths []int) style.Line {
	parts := make([]string, len(widths))
	for i, width := range widths {
		parts[i] = strings.Repeat("─", width+2)
	}
	return style.Line{{Text: left + strings.Join(parts, middle) + right, Style: style.Faint}}
}

func drawRecord(record []cell, widths []int, alignments []gfm.Alignment) []style.Line {
	wrapped := make([]cell, len(record))
	height := 1
	for i, cell := range record {
		wrapped[i] = wrapAll(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	border := style.Span{Text: "│", Style: style.Faint}
	rows := make([]style.Line, height)
	for y := range rows {
		row := style.Line{border}
		for i, cell := range wrapped {
			var text style.Line
			if y < len(cell) {
				text = cell[y].Unwrapped()
			}
			spare, before := widths[i]-text.Width(), 0
			switch alignments[i] {
			case gfm.AlignRight:
				before = spare
			case gfm.AlignCenter:
				before = spare / 2
			}
			row = append(append(row, style.Span{Text: style.Spaces(before + 1)}), text...)
			row = append(row, style.Span{Text: style.Spaces(spare - before + 1)}, border)
		}
		rows[y] = row
	}
	return rows
}

func listRecords(records [][]cell, width int) []style.Line {
	head := records[0]
	if len(records) == 1 {
		return wrapAll(slices.Concat(head...), width)
	}
	var rows []style.Line
	for i, record := range records[1:] {
		if i > 0 {
			rows = append(rows, nil)
		}
		for column, cell := range record {
			name := append(slices.Concat(head[column]...), style.Span{Text: ": ", Style: style.Muted})
			rows = append(rows, wrapAll(style.Hang(cell, name, nil), width)...)
		}
	}
	return rows
}
