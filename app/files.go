package app

import (
	"context"
	"path"

	"freegent/app/browse"
	"freegent/app/protocol"
)

func (c *conn) listFolder(_ context.Context, t *task, command protocol.Command) (reply protocol.Reply, _ error) {
	c.watchFiles(t)
	entries, err := t.project.watcher.List(command.Text)
	changed := map[string]bool{}
	for _, file := range t.history.changedPaths() {
		for ; !changed[file] && file != "." && file != "/"; file = path.Dir(file) {
			changed[file] = true
		}
	}
	for _, entry := range entries {
		reply.Files = append(reply.Files, protocol.FileInfo{Path: entry.Path, Folder: entry.Type.IsDir(), Changed: changed[entry.Path]})
	}
	return reply, err
}

func (c *conn) watchFiles(t *task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unwatch == nil && c.task == t {
		c.unwatch = t.project.watcher.Subscribe(func() { c.outbox.Put(protocol.Event{Kind: protocol.EventFiles}) })
	}
}

func (t *task) findFiles(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	files, err := t.project.finder.Find(ctx, command.Text)
	return protocol.Reply{Files: files}, err
}

func (t *task) previewFile(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	// A workspace such as the home folder holds credentials.
	if _, err := t.bounds.policy.CheckRead(ctx, command.Text); err != nil {
		return protocol.Reply{}, err
	}
	t.project.masker.Learn(path.Join(t.project.root, command.Text))
	diff, err := t.history.fileDiff(ctx, command.Text)
	if err != nil || diff != "" {
		return protocol.Reply{Diff: t.project.masker.Mask(diff)}, err
	}
	text, err := browse.Preview(t.project.root, command.Text)
	return protocol.Reply{Text: t.project.masker.Mask(text)}, err
}
