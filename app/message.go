package app

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/workspace/tools"
)

// maxImages is the most that one message can attach.
const maxImages = 20

// mentions finds @name.png and @"a name.png".
var mentions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[\s(])@(?:"([^"\n]+\.(?:png|jpe?g|gif|webp))"|(\S+\.(?:png|jpe?g|gif|webp))\b)`)
})

func (c *conn) send(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	// A script that shares the session has not seen the question.
	if c.options.Interactive && strings.TrimSpace(command.Text) != "" && t.family.board.deskOf(t).AnswerWithMessage(command.Text) {
		return protocol.Reply{}, nil
	}
	images, err := t.saveAttachments(command.Images)
	if err != nil {
		return protocol.Reply{}, err
	}
	return c.submit(ctx, t, session.Message{Text: command.Text, Images: images}, t.turns.mode())
}

func (t *task) saveAttachments(attachments []protocol.Attachment) (_ []protocol.Image, err error) {
	if len(attachments) > maxImages {
		return nil, protocol.Usagef("a message can attach at most %d images", maxImages)
	}
	images := make([]tools.Image, len(attachments))
	for at, attached := range attachments {
		if images[at], err = tools.NewImage(attached.Name, attached.Data); err != nil {
			return nil, protocol.Usagef("cannot attach %s: %v", attached.Name, err)
		}
	}
	return t.saveImages(images)
}

func (c *conn) submit(ctx context.Context, t *task, message session.Message, mode string) (protocol.Reply, error) {
	switch text := message.Text; {
	case strings.TrimSpace(text) == "":
		return protocol.Reply{}, protocol.Usagef("the message is empty")
	case len(text) > protocol.MaxMessage:
		return protocol.Reply{}, protocol.Usagef("the message is over %d MiB: save it as a file, and name that", protocol.MaxMessage>>20)
	case t.feed.Status().Model == "":
		return protocol.Reply{}, protocol.Usagef("no model is set up yet: choose one with /model")
	}
	message.Author = c.options.Participant
	named, err := t.attachImages(ctx, message.Text)
	if err != nil {
		return protocol.Reply{}, err
	}
	message.Images = append(message.Images, named...)
	id, err := t.turns.submit(message, mode)
	if err == nil {
		// The model is being asked meanwhile.
		err = t.journal.Sync()
	}
	return protocol.Reply{MessageID: session.ItemID(id)}, err
}

// attachImages goes through the read tool, and so obeys its bounds and limits.
func (t *task) attachImages(ctx context.Context, text string) (attached []protocol.Image, _ error) {
	if !strings.Contains(text, "@") {
		return nil, nil
	}
	var paths []string
	for _, match := range mentions().FindAllStringSubmatch(text, -1) {
		if path := match[1] + match[2]; !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		if len(paths) > maxImages {
			return nil, protocol.Usagef("a message can attach at most %d images", maxImages)
		}
	}
	for _, path := range paths {
		args, _ := json.Marshal(map[string]string{"path": t.config.Folders.ExpandHome(path)})
		result := t.runner.Run(ctx, t.bounds.tool("read"), tools.Call{Args: args})
		if len(result.Images) == 0 {
			// The name may be that of a file which the user wants made.
			reason := "it is not an image"
			if result.Failed {
				reason = result.Text
			}
			t.mention(protocol.ItemWarning, fmt.Sprintf("%s was not attached. %s", path, reason))
		}
		images, err := t.saveImages(result.Images)
		if err != nil {
			return nil, err
		}
		attached = append(attached, images...)
	}
	return attached, nil
}

func (t *task) saveImages(images []tools.Image) (saved []protocol.Image, _ error) {
	for _, image := range images {
		stored, err := t.journal.SaveImage(filepath.Base(image.Name), image.MIME, image.Data)
		if err != nil {
			return nil, err
		}
		saved = append(saved, stored)
	}
	return saved, nil
}

func (t *task) loadImage(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	data, err := t.journal.LoadImage(command.Text)
	return protocol.Reply{Data: data}, err
}

func (t *task) addShellRun(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	run := command.Shell
	if run == nil {
		return protocol.Reply{}, protocol.Usagef("the command has no shell run")
	}
	t.project.masker.Refresh(true)
	line, output := t.project.masker.Mask(run.Command), t.clip(run.Output)
	_, err := t.journal.Append(session.Entry{Kind: session.KindShell, Result: &session.Result{
		Text:  fmt.Sprintf("I ran this command myself (exit status %d):\n$ %s\n%s", run.ExitCode, line, output),
		Shown: output,
		Card:  protocol.ToolCard{Name: "!", Subject: line, Failed: run.ExitCode != 0, ExitCode: &run.ExitCode, Millis: run.Millis},
	}})
	return protocol.Reply{}, err
}
