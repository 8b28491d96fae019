package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"freegent/app/protocol"
)

func (t *task) export(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	if t.journal.Info().Messages == 0 {
		return say("There is nothing to export yet.")
	}
	t.project.masker.Refresh(true)
	document := t.project.masker.Mask(t.journal.Markdown())
	name, stem := command.Text, time.Now().Format("chat-export-2006-01-02-150405")
	if name == "" {
		name = stem + ".md"
	} else if relative, err := filepath.Rel(t.project.root, name); err == nil {
		name = relative
	}
	if !filepath.IsLocal(name) || name[0] == '~' {
		return protocol.Reply{}, protocol.Usagef("/export writes inside the workspace, and %s is outside it", command.Text)
	}
	err := createFile(t.project.root, name, document)
	for copies := 2; command.Text == "" && errors.Is(err, fs.ErrExist); copies++ {
		name = fmt.Sprintf("%s-%d.md", stem, copies)
		err = createFile(t.project.root, name, document)
	}
	if errors.Is(err, fs.ErrExist) {
		return protocol.Reply{}, protocol.Usagef("%s exists, and /export never overwrites: choose another name", name)
	} else if err != nil {
		return protocol.Reply{}, fmt.Errorf("cannot export the chat: %w", err)
	}
	return say("Exported the chat to %s", name)
}

// createFile writes a new file, whole or not at all, that no link leads out of root.
func createFile(root, name, content string) error {
	folder, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		// Not wrapped: a parent that exists as a file is no reason to try another name.
		return errors.New(err.Error())
	}
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, folder.Remove(name))
	}
	return nil
}
