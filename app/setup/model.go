package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/secrets"
	"freegent/providers"
	"freegent/providers/wire"
)

func (d *Doctor) keys(context.Context) (findings []Finding) {
	var set []string
	note := func(finding Finding) {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Text == finding.Text }) {
			findings = append(findings, finding)
		}
	}
	for _, variable := range models.KeyVariables(d.Config.Settings()) {
		key := d.Config.Key(variable)
		switch {
		case key.Problem != nil:
			note(Finding{Level: Warning, Text: key.Problem.Error(), Cure: "Put that right, or set the key in the environment."})
		case key.Value == "":
		case config.CheckKey(key.Value) != nil:
			note(Finding{Level: Warning, Text: fmt.Sprintf("%s (%s) holds a space, a quote or a character that is not ASCII", variable, key.Origin), Cure: "Copy the key again, by itself."})
		case len(slices.Compact(d.Config.KeyValues(variable))) > 1:
			note(Finding{
				Level: Warning, Text: fmt.Sprintf("%s has more than one value, and the one that counts is in %s", variable, place(key)),
				Cure: "Remove the one that you don't mean. The environment comes first, then .env, then " + d.Config.Folders.CredentialsFile() + ".",
			})
		default:
			set = append(set, variable+" in "+place(key))
		}
	}
	store := secrets.Store{Folder: d.Config.Folders.Data}
	if _, err := store.List(); err != nil {
		note(Finding{Level: Warning, Text: err.Error(), Cure: "Put that right, or move " + store.Path() + " away and store the secrets again."})
	}
	if len(set) > 0 {
		findings = slices.Insert(findings, 0, Finef("%s", strings.Join(set, "; ")))
	}
	return orFine(append(findings, exposed(d.Config.Folders.CredentialsFile(), 0o600)...), "none is set, and a local server needs none")
}

func place(key config.Key) string {
	if key.Origin == config.FromEnvironment {
		return "the environment"
	}
	return key.Origin
}

// ModelInDoubt reports whether the defaults that stand in for wrong settings
// could send a key or a chat to a server that the user never chose.
func (d *Doctor) ModelInDoubt() bool {
	return d.Options.APIURL == "" && (d.Config.Unusable() || slices.ContainsFunc(d.Config.Problems(), func(problem *config.Problem) bool {
		return strings.Contains(problem.Message, "model") || strings.Contains(problem.Message, "provider")
	}))
}

// Model asks each model of the rotation for a word. One that fails is a Fault
// only if no other can stand in for it.
func (d *Doctor) Model(ctx context.Context) (findings []Finding) {
	if d.ModelInDoubt() {
		return []Finding{{Level: Warning, Text: "none was asked, since the wrong settings may have been meant to choose it or its address", Cure: "Correct them first."}}
	}
	options := d.Options
	options.Interactive = false
	known, err := models.New(d.Config, options, "")
	if err != nil {
		return []Finding{{Level: Fault, Text: err.Error(), Cure: "Run `freegent configure` to choose a model.", Usage: true}}
	}
	for _, notice := range known.Notices() {
		if !strings.HasPrefix(notice, "Using ") {
			findings = append(findings, Finding{Level: Warning, Text: strings.TrimSuffix(notice, "."), Cure: "Set what it lacks, or take it out of the models setting."})
		}
	}
	if d.Offline {
		return append(findings, Finef("%s is chosen, and was not asked", known.Chosen()))
	}
	probes := known.Probe(ctx)
	level := Fault
	if slices.ContainsFunc(probes, func(probe models.Probe) bool { return probe.Err == nil }) {
		level = Warning
	}
	for _, probe := range probes {
		finding := Finef("%s answered in %v", probe.Name(), probe.Took.Round(time.Millisecond))
		if probe.Err != nil {
			finding = d.diagnose(probe)
			finding.Level = level
		}
		findings = append(findings, finding)
	}
	return findings
}

func (d *Doctor) diagnose(probe models.Probe) Finding {
	provider := probe.Provider
	finding := Finding{Text: fmt.Sprintf("%s: %v", probe.Name(), probe.Err)}
	kind := wire.Outage
	if failure, ok := errors.AsType[*wire.Error](probe.Err); ok {
		kind = failure.Kind
	} else if errors.Is(probe.Err, context.DeadlineExceeded) {
		finding.Text = fmt.Sprintf("%s gave no answer in %v", probe.Name(), probe.Took.Round(time.Second))
	}
	switch kind {
	case wire.Auth:
		finding.Cure = d.keyCure(provider)
	case wire.Unreachable:
		address := provider.URL
		if parsed, err := url.Parse(address); err == nil {
			address = parsed.Redacted()
		}
		finding.Cure = fmt.Sprintf("Check your network and HTTPS_PROXY: %s must be reachable.", address)
		if provider.IsOwn() || d.Options.APIURL != "" || d.Config.Settings().Providers[provider.ID].URL != "" {
			finding.Cure = fmt.Sprintf("Start the server at %s, or correct the address with --api-url or `freegent config set providers.%s.url URL`.", address, provider.ID)
		}
	case wire.Quota:
		finding.Cure = "Add credit to your " + provider.ID + " account, or choose another model with `freegent configure`."
	case wire.RateLimit, wire.Outage:
		finding.Cure = "Try again later. With a second model in the models setting, work goes on meanwhile."
	default:
		finding.Cure = "Check the model's name against `freegent models`, and that the address ends as the server expects, usually in /v1."
	}
	return finding
}

func (d *Doctor) keyCure(provider *providers.Provider) string {
	if provider.Key == "" {
		return fmt.Sprintf("The server wants a key: pass --api-key, or name its variable with `freegent config set providers.%s.key_env NAME`.", provider.ID)
	}
	cure := "The key was refused: put a valid one in " + cmp.Or(provider.KeyOrigin, "its place")
	if strings.HasSuffix(provider.KeyOrigin, d.Config.Folders.CredentialsFile()) {
		cure += ", as `freegent configure` does"
	}
	return cure + "."
}
