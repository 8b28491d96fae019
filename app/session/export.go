package session

import (
	"cmp"
	"fmt"
	"strings"

	"freegent/app/protocol"
)

// Markdown returns the branch as a document for people to read.
func (s *Session) Markdown() string {
	var out strings.Builder
	info := s.Info()
	fmt.Fprintf(&out, "# %s\n\nSession %s, last changed %s.\n", cmp.Or(info.Title, "Empty session"), info.ID, info.Updated.Format("2006-01-02 15:04 MST"))
	agentSpeaks := false
	for _, item := range Transcript(s.Branch()) {
		byAgent := item.Kind == protocol.ItemAssistant || item.Kind == protocol.ItemTool
		if byAgent && !agentSpeaks {
			out.WriteString("\n## Agent\n")
			agentSpeaks = true
		}
		switch item.Kind {
		case protocol.ItemUser:
			fmt.Fprintf(&out, "\n## %s\n\n%s\n", cmp.Or(item.Author, "User"), strings.TrimSpace(item.Text))
			agentSpeaks = false
		case protocol.ItemAssistant:
			fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(item.Text))
		case protocol.ItemTool:
			writeCard(&out, item)
		case protocol.ItemNotice, protocol.ItemWarning, protocol.ItemError:
			fmt.Fprintf(&out, "\n> %s\n", strings.ReplaceAll(strings.TrimSpace(item.Text), "\n", "\n> "))
		}
		for _, image := range item.Images {
			fmt.Fprintf(&out, "\nImage: %s\n", codeSpan(image.Name))
		}
	}
	return out.String()
}

func writeCard(out *strings.Builder, item protocol.Item) {
	card := item.Tool
	fmt.Fprintf(out, "\n**%s**", card.Name)
	severalLines := strings.Contains(card.Subject, "\n")
	if card.Subject != "" && !severalLines {
		out.WriteString(" " + codeSpan(card.Subject))
	}
	switch {
	case card.ExitCode != nil && *card.ExitCode != 0:
		fmt.Fprintf(out, " (exit %d)", *card.ExitCode)
	case card.Failed:
		out.WriteString(" (failed)")
	}
	out.WriteString("\n")
	if severalLines {
		writeBlock(out, "sh", card.Subject)
	}
	writeBlock(out, "diff", card.Diff)
	writeBlock(out, "text", item.Text)
}

func writeBlock(out *strings.Builder, language, text string) {
	if strings.TrimSpace(text) != "" {
		fence := backticksAround(text, 3)
		fmt.Fprintf(out, "\n%s%s\n%s\n%s\n", fence, language, strings.TrimRight(text, "\n"), fence)
	}
}

func codeSpan(text string) string {
	fence := backticksAround(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// backticksAround returns a run of backticks that text can't close.
func backticksAround(text string, least int) string {
	run := 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
