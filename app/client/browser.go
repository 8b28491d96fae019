package client

import (
	"context"
	"errors"
	"os"
	"strings"

	"freegent/workspace/browser"
)

// SetUpBrowser inspects, installs or verifies the extension and its relay. There may be a report beside an error.
func SetUpBrowser(ctx context.Context, stateDir, action string) (string, error) {
	if stateDir == "" {
		return "", errors.New("there is no folder to keep the extension in: set HOME")
	}
	settings, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	report, err := browser.Setup{Home: browser.HomeIn(stateDir), Settings: settings, Program: program}.Run(ctx, strings.ToLower(action))
	return strings.TrimSpace(report), err
}
