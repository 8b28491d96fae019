package gateway_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

func TestWrongFlagsAreNamed(t *testing.T) {
	p := newProject(t)
	for line, want := range map[string]string{
		"tui --local --url ws://127.0.0.1:1":                       "--url",
		"tui --local --participant x":                              "--participant",
		"tui --token x":                                            "--url",
		"tui --participant é":                                      "ASCII",
		"tui --url ws://127.0.0.1:1":                               "--token or --password",
		"tui --url 127.0.0.1:1 --token x":                          "wss://HOST:PORT",
		"tui --url ws://a:b@127.0.0.1:1 --token x":                 "credentials",
		"tui --url ws://127.0.0.1:1 --token x --workspace .":       "--workspace",
		"tui --url ws://127.0.0.1:1 --token x --tls-fingerprint 0": "not encrypted",
		"attach":                       "terminal",
		"gateway --token x":            "--listen",
		"gateway --sandbox off":        "--listen",
		"gateway stpo":                 "stop",
		"gateway --listen 127.0.0.1:0": "OPENAI_API_KEY",
		"gateway --listen 127.0.0.1:0 --tls --insecure":                              "--insecure",
		"gateway --listen 7433 " + strings.Join(p.Flags, " "):                        "HOST:PORT",
		"gateway --listen 127.0.0.1:0 --sandbox loose " + strings.Join(p.Flags, " "): "--sandbox",
	} {
		p.Run(strings.Fields(line)...).WantExit(2).WantStderr(want)
	}
	p.Run("gateway", "status").WantExit(1)
}

func TestCredentialsAndFingerprint(t *testing.T) {
	p := newProject(t)
	g := listen(p, "--tls", "--password", "correct horse")
	client := harness.New(t)
	client.Flags = nil
	refused := func(want string, args ...string) {
		t.Helper()
		screen := harness.StartTerminal(t, client.Freegent(append([]string{"tui", "--url", g.URL}, args...)...), harness.Options{Columns: 400})
		screen.WantExit(2)
		screen.WaitFor(want)
	}
	refused("missing or wrong", "--password", "wrong", "--tls-fingerprint", g.Fingerprint)
	refused("does not match", "--password", "correct horse", "--tls-fingerprint", strings.Repeat("ab", 32))
	refused("pass the --tls-fingerprint", "--password", "correct horse")

	client.Write("~/.config/freegent/config.toml", fmt.Sprintf("[gateway]\nurl = %q\npassword = \"correct horse\"\ntls_fingerprint = %q\n", g.URL, g.Fingerprint))
	refused("needs either --token or --password")
	tui(t, client).Ask("configured", "Re: configured")
	if log := p.Read(p.LogFile); strings.Contains(log, "horse") || !strings.Contains(log, "log-in") {
		t.Errorf("the log is %s", log)
	}
}

func TestTheNetworkStaysOutOfLooserSessions(t *testing.T) {
	p := newProject(t)
	p.Write("../other/file", "")
	g := listen(p)
	remote, err := connect(t, g.URL, g.Token, protocol.Options{Interactive: true})
	must(t, err)
	wantRefusal := func(folder, want string) {
		t.Helper()
		var sessions []protocol.SessionInfo
		p.Run("sessions", "list", "--json", "--workspace", folder).JSON(&sessions)
		_, onConnect := connect(t, g.URL, g.Token, protocol.Options{Resume: sessions[0].ID})
		_, onResume := remote.Do(t.Context(), protocol.Command{Name: "resume", Text: sessions[0].ID})
		for _, err := range []error{onConnect, onResume} {
			if want == "" && err != nil || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
	other := filepath.Join(p.Root, "other")
	p.Agent("--workspace", other, "-m", "private").WantExit(0)
	wantRefusal(other, "no session")
	p.Write("own.toml", "")
	for _, flags := range []string{"--sandbox off", "--yes", "--config own.toml"} {
		tui(t, p, strings.Fields(flags)...).Ask("loose", "Re: loose")
		wantRefusal(p.Dir, "another --sandbox, --yes or --config")
	}
	tui(t, p).Ask("ordinary", "Re: ordinary")
	wantRefusal(p.Dir, "")
}

func TestTheNetworkCannotPreviewCredentials(t *testing.T) {
	p := newProject(t)
	p.Write("~/.ssh/id", "made-up key")
	g := listen(p, "--workspace", p.Home)
	conn, err := connect(t, g.URL, g.Token, protocol.Options{})
	must(t, err)
	for _, path := range []string{".ssh/id", ".local/state/freegent/gateway/card.json"} {
		if reply, err := conn.Do(t.Context(), protocol.Command{Name: protocol.PreviewFile, Text: path}); err == nil {
			t.Errorf("%s showed as %+v", path, reply)
		}
	}
}

func TestLeavingTheSandboxIsTheGatewaysToAllow(t *testing.T) {
	for flag, allowed := range map[string]bool{"--allow-escalation=false": false, "--allow-escalation": true} {
		t.Run(flag, func(t *testing.T) {
			p := newProject(t, mock.Call("shell", mock.Args{"command": "touch ~/outside", "escalate": "to test"}), mock.Text("Over"))
			g := listen(p, flag)
			screen := remoteScreen(t, g.URL, g.Token)
			screen.Submit("go")
			screen.WaitFor("Outside the sandbox", "No, and say why")
			if text := screen.Text(); strings.Contains(text, "Always") || strings.Contains(text, "Once") != allowed {
				t.Errorf("it offers:\n%s", text)
			}
			screen.Press("Up", "Enter")
			screen.WaitFor("Over")
			if p.Exists("~/outside") != allowed || p.Exists("~/.config/freegent/config.toml") {
				t.Errorf("the home folder has %v", p.Files("~/"))
			}
			screen.Submit("/set sandbox.mode off")
			screen.WaitFor("can't set sandbox.mode")
		})
	}
}

func TestTheGatewaysKeyStaysWithItsProvider(t *testing.T) {
	p := newProject(t)
	second := mock.Start(t, mock.Text("From the second"))
	p.Write("~/.config/freegent/config.toml", fmt.Sprintf("[providers.second]\nurl = %q\n", second.URL))
	g := listen(p, "--api-key", "key-for-the-first-server")
	remoteScreen(t, g.URL, g.Token, "--provider", "second", "--model", mock.DefaultModel).Ask("hello", "From the second")
	if key := second.Requests()[0].Key; key != "" {
		t.Errorf("the second server was sent %q", key)
	}
}
