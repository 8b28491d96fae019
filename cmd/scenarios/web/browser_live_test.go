//go:build live

package web

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

const shop = `<!doctype html><meta charset=utf-8><title>The shop</title><h1>Teapots</h1><p>Only <b>three</b> left.</p>
<p hidden>Out of sight</p><input type=password aria-label=Password value=hunter2hunter2>
<table><tr><th>Size<th>Price<tr><td>Large<td>12</table>
<iframe srcdoc="<p>Free delivery</p>"></iframe><iframe src="%[1]s"></iframe><div style="height:2000px"></div>
<button onclick="this.textContent = event.isTrusted ? 'In the basket' : 'Fake'">Buy</button>
<div onclick="alert('Sure?')">Warn</div>
<form action=/order><input name=who aria-label=Name value=nobody><select name=size aria-label=Size><option>Small<option>Large</select></form>
<a href="%[1]s">To the bank</a>`

// on acts on the control that the latest page lists with these words.
func on(control string, arguments args) mockmodel.Reply {
	return mockmodel.Func(func(r mockmodel.Request) mockmodel.Reply {
		for _, text := range r.Texts("tool") {
			if found := regexp.MustCompile(`\[(\d+)\] ` + control).FindStringSubmatch(text); found != nil {
				arguments["ref"] = found[1]
			}
		}
		return call("browser", arguments)
	})
}

func TestLiveTheAgentUsesSharedTabsAndNoOthers(t *testing.T) {
	bank := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><title>The bank</title>Balance: 4711")
	})
	store := newSite(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, shop, bank.URL) })
	p := harness.New(t, mockmodel.Text("Nothing yet."))
	folder := profile(t, p, "chromium", "Chromium")
	screen := p.StartScreen(harness.Options{Columns: 120, Rows: 70})
	screen.WaitUntilReady()
	screen.Ask("/browser-setup", "Load unpacked")

	browser := startChromium(t, p, folder)
	shared := browser.open(store.URL, "The shop")
	screen.Ask("hi", "Nothing yet.")
	if slices.Contains(p.Request(1).Tools, "browser") {
		t.Error("the tool is offered before a tab is shared")
	}
	sockets := func() []string { found, _ := filepath.Glob(p.Path(browserHome + "/sockets/*")); return found }
	browser.clickButton(shared)
	harness.Eventually(t, "the relay", func() bool { return len(sockets()) == 1 })
	const front = "(await chrome.tabs.query({active: true}))[0].id"
	if badge := browser.inExtension("(async () => chrome.action.getBadgeText({tabId: " + front + "}))()"); badge != "ON" {
		t.Errorf("the badge is %v", badge)
	}
	unshared := browser.open(bank.URL, "The bank") // and so the shared tab is in the background
	private := browser.inExtension("(async () => " + front + ")()")

	p.Model.Add(call("browser", args{"action": "tabs"}), call("browser", args{"action": "read"}),
		on(`button "Buy"`, args{"action": "click"}),
		call("browser", args{"action": "screenshot"}),
		call("browser", args{"action": "read", "tab": private}),
		on(`combobox "Size"`, args{"action": "type", "text": "Large"}),
		on(`textbox "Name"`, args{"action": "type", "text": "Ada é", "key": "enter"}),
		call("shell", args{"command": "ls -R " + browserHome + "; cat " + browserHome + "/key"}),
		on(`link "To the bank"`, args{"action": "click"}),
		call("browser", args{"action": "tabs"}),
		done)
	screen.Submit("buy a teapot")
	screen.WaitFor("Let the agent use " + bank.URL)
	screen.Type("3")
	screen.WaitFor("Done.", "screenshot.png")
	wantResult(t, p, 2, "The shop")
	wantResult(t, p, 3, "# Teapots\nOnly three left.", "| Large | 12", "Free delivery", `textbox "Name" = "nobody"`)
	wantResult(t, p, 4, "In the basket")
	if !slices.ContainsFunc(p.Request(6).Messages, func(m mockmodel.Message) bool { return m.Images == 1 }) {
		t.Error("the model got no screenshot")
	}
	wantResult(t, p, 6, "is not shared")
	wantResult(t, p, 8, "/order?who=Ada+%C3%A9&size=Large")
	wantResult(t, p, 10, "was carried out", "refused")
	wantResult(t, p, 11, "now at "+bank.URL)
	key := strings.TrimSpace(p.Read(browserHome + "/key"))
	for _, unseen := range []string{"4711", "The bank", "hunter2", "Out of sight", key, filepath.Base(sockets()[0])} {
		if p.Request(12).Contains(unseen) {
			t.Errorf("the model saw %q", unseen)
		}
	}

	// The extension holds to it too, whatever its client does.
	conn, err := net.Dial("unix", sockets()[0])
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var answer struct{ Error string }
	_ = json.NewEncoder(conn).Encode(args{"key": key, "method": "Page.captureScreenshot", "tab": private, "origin": bank.URL})
	if err := json.NewDecoder(conn).Decode(&answer); err != nil || answer.Error != "that tab is not shared" {
		t.Errorf("the extension answered %q, %v", answer.Error, err)
	}

	p.Model.Add(call("browser", args{"action": "navigate", "url": store.URL}), call("browser", args{"action": "navigate", "url": "file:///"}),
		call("browser", args{"action": "click", "text": "Warn"}), mockmodel.Text("Back."))
	screen.Ask("go back", "Back.")
	wantResult(t, p, 13, "Teapots")
	wantResult(t, p, 14, "http or https")
	wantResult(t, p, 15, "dialog")

	p.Model.Add(call("browser", args{"action": "navigate", "url": store.URL}), done)
	p.Agent("--role", "reviewer", "-m", "go").WantExit(0)
	wantResult(t, p, 17, `must be one of ["tabs","read","screenshot"]`)

	browser.clickButton(shared)
	harness.Eventually(t, "the relay to end", func() bool { return len(sockets()) == 0 })
	p.Model.Add(call("browser", args{"action": "read"}), mockmodel.Text("Gone."))
	screen.Ask("again", "Gone.")
	wantResult(t, p, 19, "no tab is shared")

	p.Write(folder+"/NativeMessagingHosts/freegent.relay.json", "")
	browser.clickButton(unshared)
	harness.Eventually(t, "the button to say what to do", func() bool {
		return strings.Contains(fmt.Sprint(browser.inExtension(fmt.Sprintf("chrome.action.getTitle({tabId: %.0f})", private))), "Run /browser-setup")
	})
}

const covered = `<!doctype html><title>Covered</title><div style="height:3000px"></div><p id=said>Nothing yet</p>
<p style="position:relative"><button onclick="said.textContent = 'Saved'"><b>Save</b></button>
<button style="position:absolute;inset:0" onclick="said.textContent = 'Deleted'">Delete all</button></p>
<label style="position:relative"><input type=checkbox><span style="position:absolute;inset:0;background:grey"></span>Agree</label>
<p style="position:relative"><button style="width:400px" onclick="said.textContent = 'Sent'"><b>Send</b></button>
<span style="position:absolute;left:150px;width:100px;height:40px" onclick="said.textContent = 'Deleted'"></span></p>
<p id=host></p><script>host.attachShadow({mode: "closed"}).innerHTML = "<button onclick='said.textContent = 12345'><i>Deep</i></button>"</script>
<iframe srcdoc="<button onclick='this.textContent = 67890'>Inner</button>"></iframe>`

func TestLiveAClickReachesItsTargetOrNothing(t *testing.T) {
	site := newSite(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, covered) })
	click := func(control string) mockmodel.Reply { return on(control, args{"action": "click"}) }
	p := harness.New(t, call("browser", args{"action": "read"}), click(`button "Save"`), click(`checkbox "Agree"`),
		click(`button "Send"`), click(`button "Deep"`), click(`button "Inner"`), done)
	folder := profile(t, p, "chromium", "Chromium")
	screen := p.StartScreen(harness.Options{Columns: 120, Rows: 70})
	screen.WaitUntilReady()
	screen.Ask("/browser-setup", "Load unpacked")
	browser := startChromium(t, p, folder)
	browser.clickButton(browser.open(site.URL, "Covered"))
	harness.Eventually(t, "the relay", func() bool { found, _ := filepath.Glob(p.Path(browserHome + "/sockets/*")); return len(found) == 1 })
	screen.Ask("go", "Done.")
	wantResult(t, p, 2, "a <button> covers it")
	wantResult(t, p, 3, "Nothing yet", `checkbox "Agree" checked`)
	wantResult(t, p, 4, "Sent")
	wantResult(t, p, 5, "12345")
	wantResult(t, p, 6, "67890")
}
