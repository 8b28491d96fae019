package acp

import (
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// editorsName prefers the editor's path to the workspace, as it may not know its own files behind a link.
func editorsName(workspace, folder string) string {
	if resolved, _ := filepath.EvalSymlinks(folder); resolved == workspace {
		return folder
	}
	return workspace
}

func toolKind(name string) sdk.ToolKind {
	switch name {
	case "read":
		return sdk.ToolKindRead
	case "edit", "write":
		return sdk.ToolKindEdit
	case "grep", "glob":
		return sdk.ToolKindSearch
	case "shell", "job", "check", "!":
		return sdk.ToolKindExecute
	case "plan", "subtask":
		return sdk.ToolKindThink
	case "fetch", "browser":
		return sdk.ToolKindFetch
	}
	return ""
}

func toolTitle(card *protocol.ToolCard) string {
	if card.Name == "shell" && card.Subject != "" {
		return card.Subject
	}
	return strings.TrimSpace(card.Name + " " + card.Subject)
}

func outputContent(text string) []sdk.ToolCallContent {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(fenced("", text)))}
}

func describeTool(item protocol.Item, folder string) (content []sdk.ToolCallContent, locations []sdk.ToolCallLocation) {
	card, text := item.Tool, item.Text
	if card.ExitCode != nil && *card.ExitCode != 0 {
		text = strings.TrimLeft(fmt.Sprintf("%s\n(exit status %d)", strings.TrimRight(text, "\n"), *card.ExitCode), "\n")
	}
	content = outputContent(text)
	if kind := toolKind(card.Name); kind != sdk.ToolKindRead && kind != sdk.ToolKindEdit || card.Subject == "" {
		return content, nil
	}
	path := card.Subject
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	for _, h := range parseHunks(card.Diff) {
		change := sdk.ToolDiffContent(path, h.new.String(), h.old.String())
		if strings.HasPrefix(card.Diff, "--- /dev/null\n") {
			change = sdk.ToolDiffContent(path, h.new.String())
		}
		content = append(content, change)
		locations = append(locations, sdk.ToolCallLocation{Path: path, Line: &h.firstChange})
	}
	if locations == nil {
		locations = []sdk.ToolCallLocation{{Path: path}}
	}
	return content, locations
}

// hunk is a changed stretch of a file with its context. Editors show these as
// they are, so the journal need not hold each version of the whole file.
type hunk struct {
	old, new strings.Builder
	// firstChange is a line of the new file, from 1.
	firstChange int64
}

// parseHunks reads the unified diff of one file.
func parseHunks(diff string) (hunks []*hunk) {
	var h *hunk
	changed := false
	// The mark for a missing line break belongs to the line before it.
	diff = strings.ReplaceAll(diff, "\n\\ No newline at end of file\n", "\x00\n")
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "@@ ") {
			h, changed = &hunk{}, false
			_, position, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(position, "%d", &h.firstChange)
			h.firstChange = max(1, h.firstChange)
			hunks = append(hunks, h)
			continue
		}
		if h == nil {
			continue
		}
		mark, text := line[0], strings.TrimSuffix(line[1:], "\x00\n")
		if mark == ' ' || mark == '-' {
			h.old.WriteString(text)
		}
		if mark == ' ' || mark == '+' {
			h.new.WriteString(text)
		}
		if changed = changed || mark != ' '; !changed {
			h.firstChange++
		}
	}
	return hunks
}
