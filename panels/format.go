package panels

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/panels/style"
)

// styled is for our own text. Any other goes through label or paragraph.
func styled(text string, look style.Style) style.Line {
	if text == "" {
		return nil
	}
	return style.Line{{Text: text, Style: look}}
}

// label cleans outside text into one row, and reads no more of it than a row can show.
func label(text string, look style.Style) style.Line {
	const longest = 2000
	return style.Label(text[:min(len(text), longest)], look)
}

// paragraph cleans and wraps outside text, with a margin.
func paragraph(text string, look style.Style, width int) (rows []style.Line) {
	for _, line := range style.Lines(text, look) {
		rows = append(rows, indent(line.Wrap(max(1, width-2)), 1)...)
	}
	return rows
}

func indent(rows []style.Line, columns int) []style.Line {
	margin := styled(style.Spaces(columns), style.Plain)
	return style.Hang(rows, margin, margin)
}

func join(parts ...style.Line) style.Line { return slices.Concat(parts...) }

// dotted joins the parts that are not empty, with a dot between.
func dotted(parts ...style.Line) (line style.Line) {
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = append(line, style.Span{Text: " · ", Style: style.Faint})
		}
		line = append(line, part...)
	}
	return line
}

// column fits a line to width, and leaves a gap after it.
func column(line style.Line, width int) style.Line { return line.Clip(width).Pad(width+2, style.Plain) }

// widest returns the width of the widest name, up to limit.
func widest[Item any](items []Item, limit int, name func(Item) string) (width int) {
	for _, item := range items {
		width = max(width, label(name(item), style.Plain).Width())
	}
	return min(width, limit)
}

// rule draws a line across the screen, with words near either end.
func rule(left, right style.Line, look style.Style, width int) style.Line {
	if len(left) > 0 {
		left = join(styled("─ ", look), left, styled(" ", look))
	}
	if len(right) > 0 {
		right = join(styled(" ", look), right, styled(" ─", look))
	}
	if left.Width()+right.Width() > width {
		right = nil
	}
	return join(left, styled(strings.Repeat("─", max(0, width-left.Width()-right.Width())), look), right)
}

// tokens writes a count as 84, 3.1K, 128K or 1M.
func tokens(count int) string {
	value, unit := float64(count)/1e3, "K"
	switch {
	case count < 1000:
		return fmt.Sprint(count)
	case count >= 999_500:
		value, unit = value/1e3, "M"
	}
	if value >= 99.95 {
		return fmt.Sprintf("%.0f%s", value, unit)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}

func dollars(cost float64) string {
	if cost < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", cost)
}

// clock writes a duration as 0:12 or 1:02:03.
func clock(d time.Duration) string {
	seconds := max(0, int(d.Seconds()))
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// countdown is clock for the time left, which reads 0:00 only when it is up.
func countdown(until time.Time) string { return clock(time.Until(until) + time.Second - 1) }

func ago(then time.Time) string {
	switch age := time.Since(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", int(age.Minutes()))
	case age < 24*time.Hour:
		return fmt.Sprintf("%d h ago", int(age.Hours()))
	}
	return then.Local().Format("2 Jan 2006")
}
