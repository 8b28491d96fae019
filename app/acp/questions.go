package acp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// The choices that are not among a question's own options, whose ids are their indexes.
const (
	optionSkip  = "skip"
	optionWords = "words"
	optionDone  = "done"
)

// inWords answers for the user, since an editor takes no text while a prompt runs.
const inWords = "The user wants to answer in their own words. Repeat the question and end your turn, and the answer will be their next message."

// asking is the question that the editor is showing.
type asking struct {
	id       string
	withdraw context.CancelFunc
	running  sync.WaitGroup
}

// follow puts a new question to the editor, and takes back one that was settled or has expired.
func (a *asking) follow(prompt context.Context, s *session, question *protocol.Question) {
	if question != nil && question.ID == a.id {
		return
	}
	if a.end(); question == nil {
		return
	}
	ctx, cancel := context.WithCancel(prompt)
	a.id, a.withdraw, s.transcript.last = question.ID, cancel, ""
	a.running.Go(func() {
		answer := s.ask(ctx, question)
		// If the prompt is over, the question is gone or waits for the next one.
		if ctx.Err() == nil {
			_, _ = s.conn.Do(ctx, protocol.Command{Name: protocol.SendAnswer, Answer: &answer})
		}
	})
}

func (a *asking) end() {
	if a.id != "" {
		a.withdraw()
		a.running.Wait()
		a.id = ""
	}
}

// ask declines the whole question unless each part gets one of the choices on offer.
func (s *session) ask(ctx context.Context, question *protocol.Question) protocol.Answer {
	answer := protocol.Answer{QuestionID: question.ID}
	for at, part := range question.Parts {
		id := sdk.ToolCallId(fmt.Sprintf("question-%s-%d", question.ID, at))
		given, ok := s.askPart(ctx, id, part, question.ByMessage)
		if !ok {
			return protocol.Answer{QuestionID: question.ID}
		}
		answer.Parts = append(answer.Parts, given)
	}
	return answer
}

// askPart gives the question a card of its own, as it may come from a sub-task,
// or from no tool at all. Several options are chosen one request at a time.
func (s *session) askPart(ctx context.Context, id sdk.ToolCallId, part protocol.QuestionPart, takesWords bool) (given protocol.AnswerPart, ok bool) {
	content, status := outputContent(part.Detail), sdk.ToolCallStatusFailed
	s.send(sdk.StartToolCall(id, part.Text, sdk.WithStartKind(sdk.ToolKindOther), sdk.WithStartStatus(sdk.ToolCallStatusPending), sdk.WithStartContent(content)))
	defer func() { s.send(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(status))) }()
	card := sdk.ToolCallUpdate{ToolCallId: id, Title: sdk.PatchSet(part.Text), Kind: sdk.PatchSet(sdk.ToolKindOther)}
	if content != nil {
		card.Content = sdk.PatchSet(content)
	}
	for more := true; more; {
		options := permissionOptions(part, given.Chosen, takesWords)
		response, err := s.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: s.id, ToolCall: card, Options: options})
		selected := response.Outcome.Selected
		at := slices.IndexFunc(options, func(option sdk.PermissionOption) bool { return selected != nil && option.OptionId == selected.OptionId })
		if err != nil || at < 0 || selected.OptionId == optionSkip {
			return given, false
		}
		if options[at].Kind != sdk.PermissionOptionKindRejectOnce {
			status = sdk.ToolCallStatusCompleted
		}
		index, err := strconv.Atoi(string(selected.OptionId))
		if err == nil {
			given.Chosen = append(given.Chosen, index)
		} else if selected.OptionId == optionWords {
			given.Text = inWords
		}
		more = part.Multi && err == nil && len(given.Chosen) < len(part.Options)
	}
	return given, true
}

func permissionOptions(part protocol.QuestionPart, chosen []int, takesWords bool) (options []sdk.PermissionOption) {
	add := func(id, name string, kind sdk.PermissionOptionKind) {
		options = append(options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(id), Name: name, Kind: kind})
	}
	for at, name := range part.Options {
		if !slices.Contains(chosen, at) {
			add(strconv.Itoa(at), name, optionKind(part, at))
		}
	}
	if len(chosen) > 0 {
		add(optionDone, "That is all", sdk.PermissionOptionKindAllowOnce)
	}
	if takesWords {
		add(optionWords, "Answer in my next message", sdk.PermissionOptionKindAllowOnce)
	}
	if !slices.ContainsFunc(options, func(option sdk.PermissionOption) bool { return option.Kind == sdk.PermissionOptionKindRejectOnce }) {
		add(optionSkip, "Skip", sdk.PermissionOptionKindRejectOnce)
	}
	return options
}

// optionKind matters because editors bind keys to the kinds, and some answer by them.
func optionKind(part protocol.QuestionPart, at int) sdk.PermissionOptionKind {
	switch {
	case at >= len(part.Verdicts) || part.Verdicts[at] == protocol.Once:
		return sdk.PermissionOptionKindAllowOnce
	case part.Verdicts[at] == protocol.Always:
		return sdk.PermissionOptionKindAllowAlways
	}
	return sdk.PermissionOptionKindRejectOnce
}
