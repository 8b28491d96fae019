package models

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"freegent/app/config"
	"freegent/app/deliver"
	"freegent/providers"
	"freegent/workspace"
)

// localServersVariable replaces the addresses at which local servers are
// looked for, as NAME=URL,NAME=URL. Those that it leaves out have none.
const localServersVariable = "FREEGENT_LOCAL_SERVERS"

// SecretVariables names the variables that are masked, and hidden from commands.
func SecretVariables(settings *config.Settings) []string {
	return append(KeyVariables(settings), deliver.TokenVariables(settings)...)
}

// KeyVariables names every variable that may hold a provider's key.
func KeyVariables(settings *config.Settings) []string {
	var variables []string
	for _, provider := range providers.BuiltIn() {
		variables = append(variables, provider.KeyVariables...)
	}
	for _, provider := range settings.Providers {
		variables = append(variables, provider.KeyEnv)
	}
	variables = slices.DeleteFunc(variables, func(variable string) bool { return variable == "" })
	slices.Sort(variables)
	return slices.Compact(variables)
}

// newDirectory joins the table of providers with the user's settings and keys.
func (m *Models) newDirectory() *providers.Directory {
	directory := &providers.Directory{Providers: providers.BuiltIn(), Catalogue: m.catalogue}
	for i := range directory.Providers {
		if provider := &directory.Providers[i]; provider.Local {
			provider.URL = localAddress(provider, m.options.Environment)
		}
	}
	own := m.config.Settings().Providers
	for _, id := range slices.Sorted(maps.Keys(own)) {
		if directory.Find(id) == nil {
			directory.Providers = append(directory.Providers, providers.Provider{ID: id})
		}
		provider, settings := directory.Find(id), own[id]
		provider.MoveTo(cmp.Or(settings.URL, provider.URL))
		provider.API = cmp.Or(settings.API, provider.API)
		provider.Window, provider.Stall = settings.Context, time.Duration(settings.StallSeconds)*time.Second
		if settings.KeyEnv != "" {
			provider.KeyVariables = []string{settings.KeyEnv}
		}
	}
	for i := range directory.Providers {
		provider := &directory.Providers[i]
		if provider.ID == m.flagged {
			provider.MoveTo(cmp.Or(m.options.APIURL, provider.URL))
			provider.Key, provider.KeyOrigin = m.options.APIKey, "--api-key"
		}
		if provider.Key == "" {
			m.findKey(provider)
		}
		if provider.URL == "" {
			provider.Problem = fmt.Errorf("%s has no address: pass --api-url, or set url under [providers.%[1]s]", provider.ID)
		}
	}
	return directory
}

// errNoKey is the Problem of a provider whose key is simply not set.
var errNoKey = errors.New("has no key")

func (m *Models) findKey(provider *providers.Provider) {
	var problem error
	for _, variable := range provider.KeyVariables {
		key := m.config.Key(variable)
		if key.Value != "" {
			provider.Key, provider.KeyOrigin = key.Value, variable+" in "+key.Origin
			if key.Origin == config.FromEnvironment {
				provider.KeyOrigin = variable
			}
			provider.KeyFromWorkspace = key.FromWorkspace
			return
		}
		problem = cmp.Or(problem, key.Problem)
	}
	if provider.Problem = problem; problem == nil && len(provider.KeyVariables) > 0 {
		provider.Problem = fmt.Errorf("%s %w: set %s", provider.ID, errNoKey, strings.Join(provider.KeyVariables, " or "))
	}
}

func localAddress(provider *providers.Provider, environment []string) string {
	replacements := workspace.Getenv(environment, localServersVariable)
	for pair := range strings.SplitSeq(replacements, ",") {
		if id, address, _ := strings.Cut(strings.TrimSpace(pair), "="); id == provider.ID {
			return address
		}
	}
	if host := strings.TrimSpace(workspace.Getenv(environment, "OLLAMA_HOST")); host != "" && provider.API == providers.Ollama {
		return ollamaAddress(host)
	}
	if replacements != "" {
		return ""
	}
	return provider.URL
}

// ollamaAddress reads OLLAMA_HOST as Ollama does: the scheme, the host and the port may each be left out.
func ollamaAddress(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	address, err := url.Parse("http://" + host)
	if err != nil {
		return ""
	}
	name := address.Hostname()
	if name == "" || name == "0.0.0.0" {
		name = "127.0.0.1"
	}
	address.Host = net.JoinHostPort(name, cmp.Or(address.Port(), "11434"))
	return address.String()
}

// nothingSetUp says how to get a first model.
func (m *Models) nothingSetUp(directory *providers.Directory) error {
	var variables []string
	hint := ""
	for _, provider := range directory.Providers {
		switch {
		case provider.Detected && !errors.Is(provider.Problem, errNoKey):
			return fmt.Errorf("no key such as OPENAI_API_KEY can be used: %w", provider.Problem)
		case provider.Detected:
			variables = append(variables, provider.KeyVariables[0])
		case provider.Key != "" && hint == "":
			hint = fmt.Sprintf("; %s is set, and --provider %s uses it", provider.KeyVariables[0], provider.ID)
		}
	}
	return fmt.Errorf("no model is set up: set %s (or %s) in the environment, in .env or in %s, or use a local server with --provider ollama or --api-url URL%s",
		variables[0], strings.Join(variables[1:], ", "), m.config.Folders.CredentialsFile(), hint)
}
