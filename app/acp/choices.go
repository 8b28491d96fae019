package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// picker is one of the editor's drop-down lists. Its id is the command that sets it.
type picker struct {
	id, name string
	category sdk.SessionConfigOptionCategory
	current  string
	options  sdk.SessionConfigSelectOptionsUngrouped
}

func (p *picker) add(value, description string) {
	if !p.offers(value) {
		option := sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(value), Name: value}
		if description != "" {
			option.Description = &description
		}
		p.options = append(p.options, option)
	}
}

func (p *picker) offers(value string) bool {
	return slices.ContainsFunc(p.options, func(option sdk.SessionConfigSelectOption) bool { return string(option.Value) == value })
}

// choices are never modified once they are stored.
type choices struct{ role, model, effort picker }

func (c *choices) all() []*picker { return []*picker{&c.role, &c.model, &c.effort} }

// listChoices offers just the present value where a list can't be had.
func (s *session) listChoices(ctx context.Context, status *protocol.Status) *choices {
	c := &choices{
		role:   picker{id: "role", name: "Role", category: sdk.SessionConfigOptionCategoryMode, current: status.Role},
		model:  picker{id: "model", name: "Model", category: sdk.SessionConfigOptionCategoryModel, current: status.Model},
		effort: picker{id: "effort", name: "Reasoning", category: sdk.SessionConfigOptionCategoryThoughtLevel, current: cmp.Or(status.Effort, "default")},
	}
	roles, _ := s.conn.Do(ctx, protocol.Command{Name: protocol.ListRoles})
	for _, role := range roles.Roles {
		if role.Problem == "" {
			c.role.add(role.Name, role.Description)
		}
	}
	models, _ := s.conn.Do(ctx, protocol.Command{Name: protocol.ListModels})
	for _, model := range models.Models {
		if model.Problem == "" && (model.Featured || model.Rotation > 0) {
			c.model.add(model.Name, "")
		}
	}
	for _, effort := range []string{"off", "low", "medium", "high"} {
		c.effort.add(effort, "")
	}
	for _, p := range c.all() {
		p.add(p.current, "")
	}
	return c
}

func (s *session) showChoices(ctx context.Context, status *protocol.Status) {
	s.choices.Store(s.listChoices(ctx, status))
	s.send(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: s.configOptions()}})
}

// modes are for editors that know no configuration options.
func (s *session) modes() *sdk.SessionModeState {
	role := s.choices.Load().role
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(role.current)}
	for _, option := range role.options {
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(option.Value), Name: option.Name, Description: option.Description})
	}
	return state
}

func (s *session) configOptions() (options []sdk.SessionConfigOption) {
	for _, p := range s.choices.Load().all() {
		options = append(options, sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
			Type: "select", Id: sdk.SessionConfigId(p.id), Name: p.name, Category: &p.category,
			CurrentValue: sdk.SessionConfigValueId(p.current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &p.options},
		}})
	}
	return options
}

func (a *agent) choose(ctx context.Context, id sdk.SessionId, pickerID, value string) (*session, error) {
	s, err := a.find(id)
	if err != nil {
		return nil, err
	}
	changed := *s.choices.Load()
	at := slices.IndexFunc(changed.all(), func(p *picker) bool { return p.id == pickerID && p.offers(value) })
	if at < 0 {
		return nil, forEditor(protocol.Usagef("%q is not among the choices for %s", value, pickerID))
	}
	if p := changed.all()[at]; p.current != value {
		if _, err := s.conn.Do(ctx, protocol.Command{Name: pickerID, Text: value}); err != nil {
			return nil, forEditor(err)
		}
		p.current = value
		s.choices.Store(&changed)
	}
	// A role may bring a model and an effort. A prompt that runs will show that itself.
	if s.busy.TryLock() {
		defer s.busy.Unlock()
		s.takeChoicesNow(ctx)
	}
	return s, nil
}

// takeChoicesNow follows the status, and keeps all else for the next prompt.
func (s *session) takeChoicesNow(ctx context.Context) {
	now, cancel := context.WithCancel(ctx)
	cancel()
	events, _ := s.conn.Next(now)
	var latest *protocol.Status
	s.early = slices.DeleteFunc(append(s.early, events...), func(event protocol.Event) bool {
		latest = cmp.Or(event.Status, latest)
		return event.Status != nil
	})
	if latest != nil {
		s.follow(ctx, latest)
	}
}

func (a *agent) SetSessionMode(ctx context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	_, err := a.choose(ctx, request.SessionId, "role", string(request.ModeId))
	return sdk.SetSessionModeResponse{}, err
}

func (a *agent) SetSessionConfigOption(ctx context.Context, request sdk.SetSessionConfigOptionRequest) (none sdk.SetSessionConfigOptionResponse, _ error) {
	set := request.ValueId
	if set == nil {
		return none, forEditor(protocol.Usagef("every option takes one of its listed values"))
	}
	s, err := a.choose(ctx, set.SessionId, string(set.ConfigId), string(set.Value))
	if err != nil {
		return none, err
	}
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: s.configOptions()}, nil
}
