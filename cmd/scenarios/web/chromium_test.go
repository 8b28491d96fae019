//go:build live

package web

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
)

// chromium is a real browser, with the test as its user.
type chromium struct {
	t         *testing.T
	commands  *os.File
	answers   *bufio.Reader
	lastID    int
	extension string
}

func startChromium(t *testing.T, p *harness.Project, folder string) *chromium {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal("this test needs chromium on PATH: see docs/live-tests.md")
	}
	flags := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --remote-debugging-pipe --enable-unsafe-extension-debugging --window-size=900,700`),
		"--user-data-dir="+folder, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "about:blank")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	theirIn, commands, _ := os.Pipe()
	answers, theirOut, _ := os.Pipe()
	cmd := p.Command(program, flags...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	c := &chromium{t: t, commands: commands, answers: bufio.NewReader(answers)}
	var loaded struct{ ID string }
	c.do("", "Extensions.loadUnpacked", args{"path": p.Path(browserHome + "/extension")}, &loaded)
	c.extension = loaded.ID
	harness.Eventually(t, "the extension to start", func() bool { return c.inExtension("chrome.action.onClicked.hasListeners()") == true })
	return c
}

func (c *chromium) do(session, method string, params args, result any) {
	c.t.Helper()
	c.lastID++
	message := args{"id": c.lastID, "method": method, "params": params}
	if session != "" {
		message["sessionId"] = session
	}
	data, _ := json.Marshal(message)
	_, err := c.commands.Write(append(data, 0))
	for err == nil {
		var answer struct {
			ID            int
			Result, Error json.RawMessage
		}
		if data, err = c.answers.ReadBytes(0); err != nil || json.Unmarshal(data[:len(data)-1], &answer) != nil || answer.ID != c.lastID {
			continue
		}
		if answer.Error != nil || result != nil && json.Unmarshal(answer.Result, result) != nil {
			c.t.Fatalf("%s: %s", method, data)
		}
		return
	}
	c.t.Fatalf("%s: %v", method, err)
}

// target waits for one of that type whose address or title has the text.
func (c *chromium) target(kind, text string) (id string) {
	c.t.Helper()
	harness.Eventually(c.t, kind+" "+text, func() bool {
		var result struct {
			TargetInfos []struct{ TargetID, URL, Title string }
		}
		c.do("", "Target.getTargets", args{"filter": []args{{"type": kind}}}, &result)
		for _, info := range result.TargetInfos {
			if strings.Contains(info.URL+info.Title, text) {
				id = info.TargetID
			}
		}
		return id != ""
	})
	return id
}

func (c *chromium) open(address, title string) string {
	c.do("", "Target.createTarget", args{"url": address}, nil)
	return c.target("tab", title)
}

// clickButton clicks the extension's button, with that tab in front.
func (c *chromium) clickButton(tab string) {
	c.do("", "Target.activateTarget", args{"targetId": tab}, nil)
	c.do("", "Extensions.triggerAction", args{"id": c.extension, "targetId": tab}, nil)
}

// inExtension evaluates an expression there, for what the toolbar would show.
func (c *chromium) inExtension(expression string) any {
	var attached struct{ SessionID string }
	c.do("", "Target.attachToTarget", args{"targetId": c.target("service_worker", c.extension), "flatten": true}, &attached)
	var result struct{ Result struct{ Value any } }
	c.do(attached.SessionID, "Runtime.evaluate", args{"expression": expression, "awaitPromise": true, "returnByValue": true}, &result)
	return result.Result.Value
}
