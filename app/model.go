package app

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/compaction"
	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/roles"
)

// afterFirstFrame is when a screen's window is looked up in the catalogue.
const afterFirstFrame = 100 * time.Millisecond

// modelChoice is a task's model, and how much of its window is in use.
type modelChoice struct {
	task   *task
	models *models.Models
	meter  compaction.Meter
	window atomic.Int64
	// lookedUp and learned start the two ways of finding the window for a screen.
	lookedUp, learned sync.Once

	mu sync.Mutex
	// settings are those that models has taken in.
	settings *config.Settings
	// roleModel is what the role names, and beforeRole the model that it replaced.
	roleModel, beforeRole string
}

// newModelChoice also gives the project's masker the keys. t.kit is not set yet.
func newModelChoice(t *task) (*modelChoice, error) {
	m := &modelChoice{task: t, settings: t.config.Settings()}
	options, choices := t.options, t.journal.Choices()
	flagged := cmp.Or(options.Provider, options.Model, options.APIURL, options.KeepModel) != ""
	if !flagged && choices.Model == "" {
		options.Model = m.settings.Agents[cmp.Or(choices.Agent, defaultAgent)].Model
	}
	open := models.New
	if t.parent != nil {
		open = t.parent.model.models.Beside
	}
	var err error
	if m.models, err = open(t.config, options, choices.Model); err != nil {
		return nil, err
	}
	m.changed()
	if flagged {
		err = m.remember()
	}
	return m, err
}

// changed follows a change of the model or of the keys.
func (m *modelChoice) changed() {
	for name, values := range m.models.Keys() {
		for _, value := range values {
			m.task.project.masker.Add(name, value)
		}
	}
	for _, notice := range m.models.Notices() {
		m.task.mention(protocol.ItemNotice, notice)
	}
	if m.task.kit.Load() != nil {
		m.updateWindow()
	}
}

// remember makes the chosen model stay with the session.
func (m *modelChoice) remember() error {
	chosen := m.models.Chosen()
	return m.task.journal.Choose(func(c *session.Choices) { c.Model = cmp.Or(chosen, c.Model) })
}

// follow takes in the role's model and changed settings. It is called at each
// turn's start, and after /role and /set.
func (m *modelChoice) follow(role roles.Role) {
	m.followSettings()
	m.mu.Lock()
	defer m.mu.Unlock()
	if role.Model == m.roleModel {
		return
	}
	// At the start, a flag or the session's own choice comes before the role's.
	// A sub-task's is only inherited.
	t := m.task
	if m.roleModel = role.Model; t.kit.Load() == nil && t.parent == nil && t.journal.Choices().Model != "" {
		return
	}
	var err error
	if role.Model != "" {
		m.beforeRole = cmp.Or(m.beforeRole, m.models.Chosen())
		err = m.models.SwitchForRole(role.Model, role.Repository)
	} else if m.beforeRole != "" {
		err = m.models.SwitchForRole(m.beforeRole, false)
		m.beforeRole = ""
	}
	if err == nil && t.journal.Choices().Model != "" {
		err = m.remember()
	}
	if err != nil {
		t.mention(protocol.ItemWarning, fmt.Sprintf("The model stays as it is in the role %s: %v.", role.Name, err))
	}
	m.changed()
}

func (m *modelChoice) followSettings() {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.settings
	if m.settings = m.task.config.Settings(); m.settings == before {
		return
	}
	listChanged := fmt.Sprint(before.Models) != fmt.Sprint(m.settings.Models)
	if err := m.models.Reload(listChanged && m.beforeRole == "" && m.task.journal.Choices().Model == ""); err != nil {
		m.task.mention(protocol.ItemWarning, err.Error())
	}
	m.changed()
}

// aside returns a model for a side question, which leaves the status and the log alone.
func (m *modelChoice) aside() (llms.Model, error) { return m.models.Model(nil) }

// report returns the model's name, the tokens in use and the window. It is
// called before the first frame and after every step, with locks held: it
// must be quick, and must not call t.refresh or t.turns.
func (m *modelChoice) report() (name string, used, window int) {
	t := m.task
	reading := m.meter.Read(t.request(), t.journal.Context())
	if m.models.WindowIsAtHand() {
		m.updateWindow()
	} else if t.options.Interactive {
		m.lookedUp.Do(func() { go m.showWindow(false) })
	}
	if t.options.Interactive && reading.Tokens > smallContext && t.journal.Totals().Steps > 0 {
		m.learned.Do(func() { go m.showWindow(true) })
	}
	return m.models.Name(), reading.Tokens, int(m.window.Load())
}

// showWindow brings the window to the status bar without holding up a frame.
func (m *modelChoice) showWindow(askServer bool) {
	select {
	case <-time.After(afterFirstFrame):
	case <-m.task.life.Done():
		return
	}
	if m.models.Settle(m.task.life); askServer {
		m.models.LearnWindow(m.task.life)
	}
	m.updateWindow()
	m.task.refresh()
}

// carryOver makes options, the client's own, choose the model that is in use now.
func (m *modelChoice) carryOver(options *protocol.Options) {
	options.KeepModel = m.task.journal.Choices().Model
}

// handDown is carryOver for a sub-task, which has neither this role nor this
// agent, and must not send their work to another model for that.
func (m *modelChoice) handDown(options *protocol.Options) { options.KeepModel = m.models.Chosen() }
