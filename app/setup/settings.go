package setup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/protocol"
	"freegent/roles"
)

// Settings checks the configuration files, and that what they name exists. It uses no network.
func (d *Doctor) Settings(context.Context) (findings []Finding) {
	c := d.Config
	for _, problem := range c.Problems() {
		findings = append(findings, d.explain(problem))
	}
	for _, misuse := range d.misuses() {
		findings = append(findings, Finding{
			Level: misuse.level, Text: c.ProblemAt(misuse.text, misuse.key...).Error(),
			Cure: fmt.Sprintf("Correct that line, or go back to the default with `freegent config set %s`.", strings.Join(misuse.key, ".")),
		})
	}
	if _, err := os.Lstat(c.File); err != nil {
		findings = orFine(findings, "%s does not exist, so the defaults hold", c.File)
	}
	findings = orFine(findings, "%s is valid", c.File)

	for _, warning := range c.Warnings() {
		findings = append(findings, Finding{Level: Warning, Text: warning, Cure: "Correct the repository's file, which may set only check and MCP servers."})
	}
	for _, file := range c.Untrusted(models.KeyVariables(c.Settings())) {
		findings = append(findings, Finding{Level: Warning, Text: file.Path + " came with the repository, and is not in force", Cure: "Read it, then run `freegent trust`."})
	}
	return findings
}

func (d *Doctor) explain(problem *config.Problem) Finding {
	finding := Finding{Level: Fault, Text: problem.Error()}
	switch correction := d.Config.Correction(problem); {
	case correction != "":
		finding.Cure = "Write " + correction + "."
		return finding.fixedBy(func(context.Context) ([]string, error) { return d.Config.Correct() })
	case !d.Config.Unusable():
		finding.Cure = "Correct or delete that line. `freegent docs settings` lists the settings."
	case problem.Line > 0:
		finding.Cure = "Correct that line: text needs quotes, and a Windows path single ones. Or run `freegent configure`, which offers to set the file aside."
	case d.Options.Config != "":
		finding.Cure = "Name a readable file with --config, or leave the flag out."
	default:
		finding.Cure = "Read the file first if others could change it. Or run `freegent configure`, which offers to set it aside."
	}
	return finding
}

// misuse is a value of the right type that names something which is not there.
type misuse struct {
	key   []string
	level Level
	text  string
}

func (d *Doctor) misuses() (all []misuse) {
	settings := d.Config.Settings()
	note := func(level Level, err error, key ...string) {
		if err != nil {
			all = append(all, misuse{key, level, fmt.Sprintf("%s: %v", strings.Join(key, "."), err)})
		}
	}
	for _, action := range slices.Sorted(maps.Keys(settings.Keys)) {
		note(Fault, d.CheckRebinding(action, settings.Keys[action]), "keys", action)
	}
	known, _ := d.AnyModels()
	for _, name := range settings.Models {
		note(Fault, findProvider(known, name), "models")
	}
	set := roles.Load(d.Options.Workspace, d.Config.Folders.Config)
	note(Warning, findRole(set, settings.Role), "role")
	for _, name := range slices.Sorted(maps.Keys(settings.Agents)) {
		agent := settings.Agents[name]
		note(Fault, findProvider(known, agent.Model), "agents", name, "model")
		note(Warning, findRole(set, agent.Role), "agents", name, "role")
		if agent.Workspace != "" {
			if _, err := app.ResolveWorkspace(d.Config.Folders.ExpandHome(agent.Workspace)); err != nil {
				note(Warning, fmt.Errorf("%s is not a folder", agent.Workspace), "agents", name, "workspace")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.MCP)) {
		// A path may be relative to a workspace, and a server may have a PATH of its own.
		if server := settings.MCP[name]; server.Command != "" && !strings.Contains(server.Command, "/") && server.Env["PATH"] == "" {
			if _, err := exec.LookPath(server.Command); err != nil {
				note(Warning, fmt.Errorf("no program %q is on PATH", server.Command), "mcp", name, "command")
			}
		}
	}
	return all
}

// AnyModels knows the providers, whether or not a model can be used.
func (d *Doctor) AnyModels() (*models.Models, error) {
	return models.New(d.Config, protocol.Options{Environment: d.Options.Environment, Choosing: true}, "")
}

// findProvider passes an id alone, which may be of a provider whose key is set only where freegent runs.
func findProvider(known *models.Models, model string) (err error) {
	if id, _, barred := strings.Cut(model, "|"); barred && known != nil {
		_, err = known.Provider(strings.TrimSpace(id))
	}
	return err
}

// DropUnknownModels takes those of no provider out of the models setting, since
// one of them keeps the whole list from being used.
func (d *Doctor) DropUnknownModels() (dropped []string, _ error) {
	known, err := d.AnyModels()
	if err != nil || d.ModelInDoubt() {
		return nil, err
	}
	err = d.Config.UpdateModels(func(names []string) (kept []string) {
		for _, name := range names {
			if findProvider(known, name) == nil {
				kept = append(kept, name)
			} else {
				dropped = append(dropped, name)
			}
		}
		return kept
	})
	return dropped, err
}

func findRole(set *roles.Set, name string) error {
	_, isRole := set.Role(name)
	_, isWorkflow := set.Workflow(name)
	if name == "" || isRole || isWorkflow {
		return nil
	}
	return fmt.Errorf("no role or workflow %q can be used in this folder", name)
}

// Set saves a setting, unless it would keep freegent from starting or be ignored.
func (d *Doctor) Set(name, typed string) (config.Entry, error) {
	if _, _, err := d.vet(name, typed); err != nil {
		return config.Entry{}, err
	}
	return d.Config.Set(name, typed)
}

// vet is config.Describe, with the checks that need more than the table of settings.
func (d *Doctor) vet(name, typed string) (config.Declaration, string, error) {
	setting, value, err := config.Describe(name, typed)
	if err != nil || value == "" {
		return setting, value, err
	}
	if action, found := strings.CutPrefix(setting.Key, "keys."); found {
		err = d.CheckRebinding(action, value)
	} else if known, _ := d.AnyModels(); setting.Key == "models" {
		for model := range strings.SplitSeq(value, ", ") {
			err = cmp.Or(err, findProvider(known, model))
		}
	}
	if err != nil {
		err = fmt.Errorf("%s was not saved: %w", setting.Key, err)
	}
	return setting, value, err
}

func (d *Doctor) roles(context.Context) (findings []Finding) {
	root, own := d.Options.Workspace, d.Config.Folders.Config
	set, skills := roles.Load(root, own), roles.LoadSkills(root, own)
	_, unread := roles.Instructions(root, own)
	for _, problem := range slices.Concat(set.Problems, skills.Problems, unread) {
		finding := Finding{Level: Warning, Text: problem.Error(), Cure: "Correct or remove the file, which is not used until then. `freegent docs roles` has the formats."}
		if strings.EqualFold(problem.Name, d.Config.Settings().Role) {
			finding.Level = Fault
		}
		findings = append(findings, finding)
	}
	return orFine(findings, "%s, %s and %s", protocol.Count(len(set.Roles), "role"), protocol.Count(len(set.Workflows), "workflow"), protocol.Count(len(skills.List), "skill"))
}
