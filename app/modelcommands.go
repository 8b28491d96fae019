package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"freegent/app/protocol"
)

func modelCommands() map[string]taskCommand {
	listing := func(list func(ctx context.Context, m *modelChoice) []protocol.ModelInfo) taskCommand {
		return func(t *task, ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
			t.model.followSettings()
			infos := list(ctx, t.model)
			t.model.changed()
			t.refresh()
			return protocol.Reply{Models: infos}, nil
		}
	}
	return map[string]taskCommand{
		protocol.ListModels:      listing(func(_ context.Context, m *modelChoice) []protocol.ModelInfo { return m.models.List() }),
		protocol.RefreshModels:   listing(func(ctx context.Context, m *modelChoice) []protocol.ModelInfo { return m.models.Refresh(ctx) }),
		protocol.FindLocalModels: listing(func(ctx context.Context, m *modelChoice) []protocol.ModelInfo { return m.models.FindLocal(ctx) }),
		protocol.ListProviders:   (*task).listProviders,
		protocol.SaveSetup:       (*task).saveSetup,

		"model":   (*task).setModel,
		"compact": (*task).compactNow,
		"context": (*task).describeContext,
	}
}

func (t *task) listProviders(context.Context, protocol.Command) (protocol.Reply, error) {
	return protocol.Reply{Providers: t.model.models.Providers()}, nil
}

func (t *task) saveSetup(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Setup == nil {
		return protocol.Reply{}, protocol.Usagef("the command has no choice to save")
	}
	if err := t.model.models.SaveSetup(ctx, *command.Setup); err != nil {
		return protocol.Reply{}, err
	}
	if err := t.model.chosenByUser(); err != nil {
		return protocol.Reply{}, err
	}
	return say("Model: %s, saved in %s. /model changes it.", t.model.models.Chosen(), t.config.File)
}

func (t *task) setModel(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	m, words := t.model, strings.Fields(command.Text)
	save := slices.Contains(words, "--save")
	name := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "--save" }), " ")
	if strings.HasPrefix(name, "-") || strings.Contains(name, " -") {
		return protocol.Reply{}, protocol.Usagef("/model takes a model's name, and --save to make it the default")
	}
	m.followSettings()
	if name != "" {
		if err := m.models.Switch(ctx, name); err != nil {
			return protocol.Reply{}, err
		}
		if err := m.chosenByUser(); err != nil {
			return protocol.Reply{}, err
		}
	}
	if !save {
		return say("Model: %s.", cmp.Or(m.models.Chosen(), "none yet"))
	}
	if err := m.models.Save(); err != nil {
		return protocol.Reply{}, err
	}
	return say("Model: %s, saved as the default in %s.", m.models.Chosen(), t.config.File)
}

// chosenByUser keeps the model that the user has just chosen, whatever role follows.
func (m *modelChoice) chosenByUser() error {
	m.mu.Lock()
	m.beforeRole = ""
	m.mu.Unlock()
	m.changed()
	return m.remember()
}
