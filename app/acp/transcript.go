package acp

import (
	"cmp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// maxLiveOutput is how much of a running command's output each update carries.
const maxLiveOutput = 8 << 10

// transcript turns items, which can be replaced, into an editor's updates, which only add.
type transcript struct {
	send func(sdk.SessionUpdate)
	// folder is the workspace, by the editor's name for it.
	folder string
	live   map[string]*liveItem
	// last names the item whose text the editor's latest message ends with, if
	// it would join the next text on to that.
	last string
}

type liveItem struct {
	protocol.Item
	text   []byte
	unsent bool
}

func (t *transcript) show(item protocol.Item) {
	shown, known := t.live[item.ID]
	if delete(t.live, item.ID); item.Live {
		t.live[item.ID] = &liveItem{Item: item, text: []byte(item.Text)}
	}
	switch {
	case item.Tool != nil:
		t.showTool(item, known)
	case item.Kind == protocol.ItemChanges: // An editor shows them itself.
	case item.Kind == protocol.ItemDiff:
		t.paragraph(fenced("diff", item.Text))
	case item.Kind != protocol.ItemAssistant && item.Kind != protocol.ItemReasoning:
		t.remark(item.Text)
	case !known:
		t.say(item, item.Text)
	default:
		if rest, ok := strings.CutPrefix(item.Text, string(shown.text)); ok {
			t.say(item, rest)
		}
	}
}

func (t *transcript) extend(id, text string) {
	item := t.live[id]
	if item == nil {
		return
	}
	if item.text = append(item.text, text...); item.Tool == nil {
		t.say(item.Item, text)
		return
	}
	item.text, item.unsent = item.text[max(0, len(item.text)-maxLiveOutput):], true
}

// flushOutput sends what running tools have printed, and reports whether there was any.
func (t *transcript) flushOutput() (sent bool) {
	for id, item := range t.live {
		if item.unsent {
			item.unsent, sent = false, true
			t.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateContent(outputContent(strings.ToValidUTF8(string(item.text), "")))))
		}
	}
	return sent
}

func (t *transcript) withdraw(id string) {
	if item := t.live[id]; item != nil && item.Tool != nil {
		t.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
	}
	delete(t.live, id)
}

func (t *transcript) say(item protocol.Item, text string) {
	switch {
	case text == "":
	case item.Kind == protocol.ItemReasoning:
		t.last = ""
		t.send(sdk.UpdateAgentThoughtText(text))
	default:
		if t.last != "" && (t.last != item.ID || item.ID == ownText) {
			text = "\n\n" + text
		}
		t.last = item.ID
		t.send(sdk.UpdateAgentMessageText(text))
	}
}

// ownText stands for the id of text that is not the model's.
const ownText = "-"

func (t *transcript) paragraph(markdown string) { t.say(protocol.Item{ID: ownText}, markdown) }

// remark sets plain text off from the model's words, and keeps it from being read as Markdown.
func (t *transcript) remark(text string) {
	if text = strings.Trim(text, "\n"); strings.Contains(text, "\n") {
		t.paragraph(fenced("", text))
	} else if text != "" {
		t.paragraph("> " + escapeMarkdown(text))
	}
}

func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<~&", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func (t *transcript) showReply(reply protocol.Reply) {
	if reply.Markdown {
		t.paragraph(reply.Text)
	} else {
		t.remark(reply.Text)
	}
	if reply.Diff != "" {
		t.paragraph(fenced("diff", reply.Diff))
	}
}

func (t *transcript) showTool(item protocol.Item, announced bool) {
	card, id := item.Tool, sdk.ToolCallId(item.ID)
	status := sdk.ToolCallStatusCompleted
	if item.Live {
		status = sdk.ToolCallStatusInProgress
	} else if card.Failed {
		status = sdk.ToolCallStatusFailed
	}
	content, locations := describeTool(item, t.folder)
	if announced {
		t.send(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content), sdk.WithUpdateLocations(locations)))
		return
	}
	t.last = ""
	t.send(sdk.StartToolCall(id, toolTitle(card), sdk.WithStartKind(cmp.Or(toolKind(card.Name), sdk.ToolKindOther)),
		sdk.WithStartStatus(status), sdk.WithStartContent(content), sdk.WithStartLocations(locations)))
}
