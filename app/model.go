package app

import (
	"context"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
	"freegent/providers/chat"
	"freegent/providers/wire"
	"freegent/roles"
)

// modelChoice is a task's model, and how much of its window is in use.
type modelChoice struct {
	task     *task
	endpoint wire.Endpoint
	model    llms.Model
}

// newModelChoice also gives the project's masker the keys. t.kit is not set yet.
func newModelChoice(t *task) (*modelChoice, error) {
	t.project.masker.Add("API_KEY", t.options.APIKey)
	endpoint := wire.Endpoint{Provider: "custom", Model: t.options.Model, URL: t.options.APIURL, Key: t.options.APIKey}
	return &modelChoice{task: t, endpoint: endpoint, model: chat.New(endpoint)}, nil
}

func modelCommands() map[string]taskCommand { return nil }

// follow takes in the role's model and changed settings. It is called at each
// turn's start, and after /role and /set.
func (m *modelChoice) follow(roles.Role) {}

// prepare compacts the journal's context if it would not fit after request,
// which holds the system message and the tools, and returns the model to ask.
func (m *modelChoice) prepare(context.Context, wire.Request) (llms.Model, error) { return m.model, nil }

// shrink is prepare after the server has said that the context does not fit.
func (m *modelChoice) shrink(_ context.Context, _ wire.Request, overflow *wire.Error) error {
	return overflow
}

// aside returns a model for a side question, which leaves the status and the log alone.
func (m *modelChoice) aside() (llms.Model, error) { return m.model, nil }

// report returns the model's name, the tokens in use and the window. It is
// called before the first frame and after every step, with locks held: it
// must be quick, and must not call t.refresh or t.turns.
func (m *modelChoice) report() (name string, used, window int) { return m.endpoint.Name(), 0, 0 }

// carryOver makes options, the client's own, choose the model that is in use now.
func (m *modelChoice) carryOver(*protocol.Options) {}
