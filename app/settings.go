package app

import (
	"cmp"
	"context"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
)

func (t *task) listSettings(context.Context, protocol.Command) (reply protocol.Reply, _ error) {
	for _, entry := range t.config.List() {
		entry.Value = t.project.masker.Mask(entry.Value)
		reply.Settings = append(reply.Settings, protocol.SettingInfo(entry))
	}
	return reply, nil
}

func (t *task) set(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text == "" {
		return t.listSettings(ctx, command)
	}
	key, value, _ := strings.Cut(command.Text, " ")
	entry, err := t.config.Set(key, strings.TrimSpace(value))
	if err != nil {
		return protocol.Reply{}, protocol.Usagef("%v", err)
	}
	// What was chosen for this session would otherwise hide the new value.
	err = t.journal.Choose(func(c *session.Choices) {
		hiding := map[string]*string{"models": &c.Model, "role": &c.Role, "thinking_level": &c.Effort, "queue_mode": &c.QueueMode, "verbose": &c.Verbose}
		if choice := hiding[entry.Key]; choice != nil {
			*choice = ""
		}
	})
	if err == nil {
		err = t.equip()
	}
	if err != nil {
		return protocol.Reply{}, err
	}
	return say("%s = %s (%s)", entry.Key, cmp.Or(entry.Value, "not set"), entry.Origin)
}
