package app

import (
	"fmt"
	"net/url"

	"freegent/app/protocol"
	"freegent/app/secrets"
	"freegent/workspace/tools"
	"freegent/workspace/web"
)

// webTools returns fetch, and the tools beside it that can be used now.
func (t *task) webTools(k *kit) []tools.Tool {
	fetcher := web.Fetcher{
		Policy: t.bounds.policy, OwnServer: t.bounds.sandbox.Serves, Runner: t.runner,
		Secret: t.secretFor, UserAgent: "freegent/" + protocol.Release,
	}
	all := []tools.Tool{fetcher.Tool()}
	stored, err := t.storedSecrets()
	if err != nil {
		t.mentionOnce(err.Error())
	}
	if k.allows("fetch") && (t.options.Interactive || len(stored) > 0) {
		all = append(all, t.secretTool())
	}
	if driver := t.browser.driver.Load(); driver != nil {
		all = append(all, t.browserTool(driver))
	}
	return all
}

func (t *task) secretStore() secrets.Store { return secrets.Store{Folder: t.config.Folders.Data} }

// storedSecrets is the only way to the values, so none is in use before it is masked.
func (t *task) storedSecrets() ([]secrets.Stored, error) {
	stored, err := t.secretStore().List()
	stored = t.family.secrets.Over(stored)
	for _, secret := range stored {
		t.project.masker.AddStored(secret)
	}
	return stored, err
}

func (t *task) secretFor(name string, to *url.URL) (string, error) {
	stored, err := t.storedSecrets()
	if err != nil {
		return "", err
	}
	secret, ok := secrets.Find(stored, name)
	if !ok {
		return "", fmt.Errorf("no secret is named %q. %s", name, t.howToGetSecret())
	}
	if err := secret.MayGoTo(to); err != nil {
		return "", err
	}
	return secret.Value, nil
}

func (t *task) howToGetSecret() string {
	if t.options.Interactive {
		return "Ask the user for it with the secret tool"
	}
	return "The user can add it with `freegent secrets store NAME --host HOST`"
}
