//go:build live

package acp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

// TestLiveOfficialClient installs the protocol's own SDK with npm. That checks
// each update against the schema, and complains on standard error.
func TestLiveOfficialClient(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("needs npm")
	}
	folder := t.TempDir()
	install := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, "@agentclientprotocol/sdk@2")
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.CopyFS(folder, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}

	p := harness.New(t,
		Reasoning("First read.").Call("read", Args{"path": "a.txt"}).Call("plan", Args{"steps": []Args{{"text": "greet"}}}),
		Call("edit", Args{"path": "a.txt", "old_string": "you", "new_string": "world"}),
		Call("shell", Args{"command": "echo yes > allowed", "escalate": "to publish"}),
		Text("Greeted."))
	p.Write("a.txt", "hello you\n")
	agent := p.Freegent(append([]string{"acp"}, p.Flags...)...).Args
	out := harness.StartProcess(t, p.Command("node", append([]string{filepath.Join(folder, "client.mjs")}, agent...)...)).Wait().WantExit(0)
	var seen struct {
		Updates    []update
		Asked      []string
		StopReason string
		Status     int
	}
	if out.JSON(&seen); seen.StopReason != "end_turn" || len(seen.Asked) != 1 || seen.Status != 0 || out.Stderr != "" {
		t.Fatal(out)
	}
	for _, kind := range []string{"agent_message_chunk", "agent_thought_chunk", "user_message_chunk", "tool_call", "tool_call_update",
		"plan", "available_commands_update", "current_mode_update", "config_option_update", "session_info_update"} {
		if !slices.ContainsFunc(seen.Updates, func(u update) bool { return u.SessionUpdate == kind }) {
			t.Errorf("no %s came", kind)
		}
	}
	out.WantStdout(`"oldText":"hello you\n"`, `"newText":"hello world\n"`, "to publish", "Greeted.")
	p.WantFile("a.txt", "hello world\n")
	p.WantFile("allowed", "yes\n")
}
