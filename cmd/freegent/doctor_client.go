package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"freegent/app/gateway"
	"freegent/app/setup"
	"freegent/panels/picture"
	"freegent/panels/terminal"
)

const (
	gatewayPatience = 10 * time.Second
	// Below this size the screen works, but panels leave the log little room.
	snugColumns, snugRows = 60, 20
)

func gatewayCheck(command *cobra.Command, doctor *setup.Doctor) setup.Check {
	traits := ownTraits(command)
	return setup.Check{Area: "gateway", Run: func(ctx context.Context) []setup.Finding {
		ctx, cancel := context.WithTimeout(ctx, gatewayPatience)
		defer cancel()
		findings := []setup.Finding{checkOwnGateway(ctx, gatewayHome(doctor.Config.Folders), traits)}
		if doctor.Config.Settings().Gateway.URL != "" && !doctor.Offline {
			findings = append(findings, checkNamedGateway(ctx, doctor))
		}
		return findings
	}}
}

func checkOwnGateway(ctx context.Context, home gateway.Home, traits gateway.Traits) setup.Finding {
	var status gateway.Status
	client, err := home.Find(ctx)
	if err == nil {
		status, err = home.Status(ctx)
	}
	switch _, noSocket := os.Lstat(home.Socket()); {
	case errors.Is(err, gateway.ErrNotRunning) && noSocket != nil:
		return setup.Finef("none runs on this machine")
	case errors.Is(err, gateway.ErrNotRunning):
		return setup.Finding{
			Level: setup.Warning, Text: "one was killed, and left " + home.Socket() + " behind",
			Cure: "`freegent attach` starts another in its place, and --resume brings its sessions back.",
		}
	case err != nil:
		return setup.Finding{
			Level: setup.Fault, Text: fmt.Sprintf("the one on %s does not answer: %v", home.Socket(), err),
			Cure: "End its process, which ps lists as `freegent gateway`. Meanwhile --local does without it.",
		}
	}
	if different := traits.Differences(client.Traits); len(different) > 0 {
		return setup.Finding{
			Level: setup.Warning, Text: fmt.Sprintf("the running one (pid %d, freegent %s) is stale: it has another %s", status.Pid, status.Release, strings.Join(different, ", ")),
			Cure: "Once its work is done, run `freegent gateway stop`. The next `freegent attach` starts a new one.",
		}
	}
	return setup.Finef("one runs on this machine (pid %d)", status.Pid)
}

// checkNamedGateway opens a session there, which is not stored as it gets no message.
func checkNamedGateway(ctx context.Context, doctor *setup.Doctor) setup.Finding {
	stored := doctor.Config.Settings().Gateway
	client, err := gateway.NewClient(gateway.Remote{URL: stored.URL, Fingerprint: stored.TLSFingerprint, Credentials: storedCredentials(stored)})
	if err == nil {
		conn, failure := client.Connect(ctx, doctor.Options)
		if err = failure; err == nil {
			conn.Close()
			return setup.Finef("the configured one answers")
		}
	}
	return setup.Finding{
		Level: setup.Fault, Text: "gateway.url: " + err.Error(),
		Cure: "Start it or correct the [gateway] settings. `freegent config set gateway.url` goes back to none.",
	}
}

func checkTerminal(context.Context) (findings []setup.Finding) {
	name := os.Getenv("TERM")
	warn := func(text, cure string) {
		findings = append(findings, setup.Finding{Level: setup.Warning, Text: text, Cure: cure})
	}
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	switch {
	case err != nil:
		return []setup.Finding{setup.Finef("not checked, as the output goes to none")}
	case name == "dumb":
		warn("TERM is dumb, so the screen won't open", "Use a terminal emulator and set TERM to its name, or work with `freegent agent -m TEXT`.")
	case !terminal.Available():
		warn("the input is no terminal, so the screen won't open", "Start freegent without a pipe or a redirection.")
	case columns < snugColumns || rows < snugRows:
		warn(fmt.Sprintf("it has only %d columns and %d rows", columns, rows), "Enlarge the window, to 80 by 24 if you can.")
	}
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	// Without a locale nothing is known of the terminal, but tmux and screen then assume ASCII.
	if named := strings.Contains(locale, "."); !strings.Contains(strings.ToLower(locale), "utf") && (named || os.Getenv("TMUX")+os.Getenv("STY") != "") {
		warn(fmt.Sprintf("the locale is %s and not UTF-8, so lines and marks may be garbled", cmp.Or(locale, "unset")), "Set LANG=C.UTF-8, before tmux or screen is started.")
	}
	if len(findings) > 0 {
		return findings
	}
	images := "as thumbnails"
	if picture.Detect(os.Getenv) == picture.None {
		images = "as a line of text"
	}
	return []setup.Finding{setup.Finef("%s, %d by %d, shows images %s", cmp.Or(name, "TERM unset"), columns, rows, images)}
}
