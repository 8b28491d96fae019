package app

import (
	"encoding/json"
	"strings"
	"testing"

	"freegent/workspace/browser"
	"freegent/workspace/tools"
)

func TestTheNetworkNeedsAnApprovalForTheBrowser(t *testing.T) {
	for confined, want := range map[bool]string{false: "no tab is shared", true: "approval"} {
		r := newRig(t)
		r.options.Confined = confined
		tool := r.connect("").current().browserTool(&browser.Driver{Home: browser.HomeIn(t.TempDir()), ReadOnly: func() bool { return false }})
		if _, err := tool.Run(t.Context(), tools.Call{Args: json.RawMessage(`{"action":"tabs"}`)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
