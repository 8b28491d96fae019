package tools

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
)

func (t fileTools) writeTool() Tool {
	return Tool{
		Name:        "write",
		Description: "Create a file and its folders, or replace a file you have read.",
		Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},` +
			`"required":["path","content"]}`),
		Subject:      t.pathSubject,
		Run:          WithArguments(t.write),
		keepsSecrets: true,
	}
}

type writeArguments struct {
	Path, Content string
	// Other agents' tools append when given these.
	Append, Mode any
}

func (t fileTools) write(ctx context.Context, call Call, args writeArguments) (Result, error) {
	if args.Append == true || args.Append == "true" || args.Mode == "append" || args.Mode == "a" {
		return Result{}, errors.New("write can't append, so nothing was changed. Use edit, or write the whole file")
	}
	d, err := t.openDraft(ctx, args.Path)
	if err != nil {
		return Result{}, err
	}
	changed := args.Content
	if len(d.decoded) != len(d.content) { // the file's own byte order mark is put back
		changed = strings.TrimPrefix(changed, "\ufeff")
	}
	// The model never saw the file's line ends, so they stay unless it spells out its own.
	if !strings.Contains(changed, "\r\n") {
		if changed, err = d.apply([]replacement{{0, len(d.text), changed}}); err != nil {
			return Result{}, t.explain(ctx, d.path, err)
		}
	}
	return t.save(ctx, call, d, changed)
}
