package script_test

import (
	"html"
	"slices"
	"strings"
	"testing"

	"freegent/app/deliver"
	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func TestEachStatusOnEachService(t *testing.T) {
	t.Parallel()
	long := strings.TrimSpace(strings.Repeat("😀😀😀 <!channel> & @everyone\n", 200))
	for _, a := range apis {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			s := startService(t, p, a)
			run := func(reply Reply, exit int, status string, script ...answer) (*deliver.Outcome, []posted, harness.Result) {
				t.Helper()
				p.Model.Add(reply)
				s.expect(script...)
				out := p.Agent("exec", "hi", "--json", "--deliver", "--channel", a.name, "--to", a.to).WantExit(exit)
				got := report(out)
				if got.Delivery.Status != status || got.OK != (exit == 0) || strings.Contains(out.Stdout+out.Stderr, "s3cr3t") {
					t.Fatalf("want %s and no token, got %s", status, out)
				}
				return got.Delivery, s.expect(), out
			}

			outcome, got, out := run(Text(long), 0, "sent", a.limits)
			out.WantStderr("sending again in")
			var texts []string
			for _, message := range got[1:] {
				texts = append(texts, html.UnescapeString(message.text()))
				if a.name == "slack" && strings.Contains(message.text(), "<") || a.name == "telegram" && len(message.Entities) == 0 {
					t.Errorf("a mention is live in %.80q", message.text())
				}
			}
			if strings.Join(texts, "\n") != long || outcome.PartsSent != len(texts) || a.name != "webhook" && outcome.MessageIDs[1] != "77" {
				t.Errorf("%+v, in %d messages", outcome, len(texts))
			}

			if _, got, _ = run(Text("NO_REPLY"), 0, "suppressed"); len(got) > 0 {
				t.Errorf("sent %v", got)
			}
			if outcome, got, _ = run(Text("hello"), 1, "failed", a.refuses); len(got) != 1 || !strings.Contains(outcome.Reason, a.refusal) {
				t.Errorf("%+v, after %d requests", outcome, len(got))
			}
			// A webhook gets one message, so it can't get a part.
			if a.name != "webhook" {
				if outcome, got, _ = run(Text(long+long), 1, "partial_failed", a.accepts, a.refuses); outcome.PartsSent != 1 || outcome.Parts < 3 || len(got) != 2 {
					t.Errorf("%+v, after %d requests", outcome, len(got))
				}
			}
		})
	}
}

func TestFailuresAreBoundedAndNeverRepeatAMessage(t *testing.T) {
	t.Parallel()
	p, a := harness.New(t), findAPI("telegram")
	p.Model.Add(Status(401, "bad key")).Always(Text("the reply"))
	s := startService(t, p, a)
	run := func() harness.Result { return p.Agent("exec", "hi", "--deliver", "--channel", a.name, "--to", a.to) }
	if run().WantExit(1); len(s.expect()) > 0 {
		t.Error("a failed turn was delivered")
	}
	for reason, script := range map[string][]answer{
		"after 5 tries":     slices.Repeat([]answer{{status: 429, retryAfter: "0"}}, 5),
		"which is too long": {{status: 429, retryAfter: "1e30"}},
		"redirects":         {{status: 307}},
		"HTTP 502":          {{status: 502, body: "<html>"}},
		"does not confirm":  {{status: 200, body: "<html>"}},
	} {
		s.expect(script...)
		run().WantExit(1).WantStdout("the reply").WantStderr(reason)
		if got := s.expect(); len(got) != len(script) {
			t.Errorf("%s: %d requests", reason, len(got))
		}
	}
	s.Close()
	if out := run().WantExit(1).WantStderr("no answer came"); strings.Contains(out.Stderr, "s3cr3t") {
		t.Errorf("got %s", out)
	}
}

func TestAWrongChannelIsFoundBeforeTheTurn(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	s := startService(t, p, findAPI("slack"))
	p.Write(harness.ConfigFile, p.Read(harness.ConfigFile)+"[channels.slack.accounts.ops]\nto = \"C01\"\n[channels.discord]\nurl = \""+s.URL+"\"\n")
	p.Write(".env", "DISCORD_BOT_TOKEN="+token+"\n")
	p.Write(".freegent/config.toml", "[channels.webhook]\nurl = \""+s.URL+"\"\n")
	for named, args := range map[string][]string{
		"phone_number_id":       {"--to", "+15555550123"},
		`no channel "irc"`:      {"--channel", "irc"},
		"DISCORD_BOT_TOKEN":     {"--channel", "discord", "--to", "1"},
		"set url":               {"--channel", "webhook"},
		"needs a recipient":     {"--channel", "slack"},
		"no recipient on slack": {"--channel", "slack", "--to", "ada"},
		"Its accounts: ops":     {"--channel", "slack", "--reply-account", "dev"},
		"set token_env":         {"--channel", "slack", "--reply-account", "ops"},
		"with --reply-to":       {"--to", "+15555550123", "--reply-channel", "slack"},
	} {
		p.Agent(append(args, "-m", "hi", "--deliver")...).WantExit(2).WantStderr(named)
	}
	if made := len(p.Model.Requests()); made != 0 {
		t.Errorf("made %d requests", made)
	}
}

func TestReplyFlagsChangeOnlyTheDelivery(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("hello"))
	s := startService(t, p, findAPI("discord"))
	p.Setenv("CHAT", "not-this-one")
	p.Write("~/.config/freegent/credentials", "OPS="+token+"\r\n")
	p.Write(harness.ConfigFile, p.Read(harness.ConfigFile)+"[channels.discord.accounts.ops]\ntoken_env = \"OPS\"\n")
	got := report(p.Agent("-m", "hi", "--json", "--deliver", "--channel", "slack", "--to", "#Team",
		"--reply-channel", "discord", "--reply-to", "user:5", "--reply-account", "ops").WantExit(0))
	if sent := s.expect(); got.SessionKey != "agent:main:slack:group:#team" || len(sent) != 1 || sent[0].text() != "hello" {
		t.Errorf("%+v, sending %v", got, sent)
	}
}

func TestTokensAreHiddenFromCommandsAndTheModel(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("shell", Args{"command": `echo "[$CHAT$SLACK_BOT_TOKEN]"; cat notes.txt`}), Text("ok"))
	startService(t, p, findAPI("webhook"))
	p.Setenv("SLACK_BOT_TOKEN", "xoxb-s3cr3t-0123456789")
	p.Write("notes.txt", token+" and xoxb-s3cr3t-0123456789\n")
	p.Agent("-m", "hi").WantExit(0)
	if result := p.Request(2).Last().Text; !strings.Contains(result, "[]") || !strings.Contains(result, " and ") || strings.Contains(result, "s3cr3t") {
		t.Errorf("the model got %q", result)
	}
}

func TestTheScreenDeliversEachReply(t *testing.T) {
	t.Parallel()
	p, a := harness.New(t, Text("first reply"), Text("second reply")), findAPI("slack")
	s := startService(t, p, a)
	s.expect(a.accepts, a.refuses)
	screen := harness.StartTerminal(t, p.Freegent(slices.Concat([]string{"tui", "--deliver", "--channel", "slack", "--to", "C01"}, p.Flags)...), harness.Options{})
	screen.WaitUntilReady()
	screen.Ask("one", "Delivered to slack C01.")
	screen.Ask("two", "Nothing was delivered", "not_in_channel")
	screen.Quit()
	if got := s.expect(); len(got) != 2 || got[0].text() != "first reply" || got[1].text() != "second reply" {
		t.Errorf("sent %v", got)
	}
}
