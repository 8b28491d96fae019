package questions

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"freegent/app/protocol"
	"freegent/workspace/tools"
)

const (
	maxQuestions = 3
	// patience keeps an agent that was left to run from waiting all night.
	patience = 10 * time.Minute
)

type askUserArgs struct {
	Questions []struct {
		Question string   `json:"question"`
		Options  []string `json:"options"`
		Multi    bool     `json:"multi"`
	} `json:"questions"`
}

// Tool returns ask_user.
func (d *Desk) Tool() tools.Tool {
	return tools.Tool{
		Name:        "ask_user",
		Description: "Ask the user up to 3 questions, only for choices that are theirs to make.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"questions":{"type":"array","items":{"type":"object","properties":{"question":{"type":"string"},"options":{"type":"array","items":{"type":"string"}},"multi":{"type":"boolean"}},"required":["question"]}}},"required":["questions"]}`),
		Subject: func(raw json.RawMessage) string {
			var args askUserArgs
			if json.Unmarshal(raw, &args) != nil || len(args.Questions) == 0 {
				return ""
			}
			return args.Questions[0].Question
		},
		Run: d.askUser,
	}
}

func (d *Desk) askUser(ctx context.Context, call tools.Call) (tools.Result, error) {
	var args askUserArgs
	if err := json.Unmarshal(call.Args, &args); err != nil {
		return tools.Result{}, fmt.Errorf("each question is an object with a question and a list of strings as options: %w", err)
	}
	if count := len(args.Questions); count == 0 || count > maxQuestions {
		return tools.Result{}, fmt.Errorf("ask 1 to %d questions, not %d", maxQuestions, count)
	}
	question := protocol.Question{Title: "The agent asks", ByMessage: true, Expires: time.Now().Add(patience)}
	for _, asked := range args.Questions {
		question.Parts = append(question.Parts, protocol.QuestionPart{Text: asked.Question, Options: asked.Options, Multi: asked.Multi, Other: "Other…"})
	}
	answer, err := d.Ask(ctx, question)
	switch {
	case errors.Is(err, ErrExpired):
		return tools.Result{Text: "The user did not answer in time. Go on with your best judgement, and say what you assumed.", Shown: "Not answered in time."}, nil
	case err != nil:
		return tools.Result{}, err
	case len(answer.Parts) == 0:
		return tools.Result{Text: "The user declined to answer. Go on with your best judgement.", Shown: "Skipped."}, nil
	}
	var lines []string
	for at, part := range answer.Parts {
		var said []string
		for _, chosen := range part.Chosen {
			said = append(said, question.Parts[at].Options[chosen])
		}
		if part.Text != "" {
			said = append(said, part.Text)
		}
		lines = append(lines, question.Parts[at].Text+" → "+cmp.Or(strings.Join(said, "; "), "(no answer)"))
	}
	text := strings.Join(lines, "\n")
	return tools.Result{Text: text, Shown: text}, nil
}
