//go:build live

package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"freegent/workspace/tools"
)

// TestLiveReferenceServer installs the protocol's own test server with npm.
func TestLiveReferenceServer(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("needs npm")
	}
	folder := t.TempDir()
	install := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder, "@modelcontextprotocol/server-everything")
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program := filepath.Join(folder, "node_modules/.bin/mcp-server-everything")

	t.Run("input", func(t *testing.T) {
		useReferenceServer(t, Server{Name: "all", Command: program, Args: []string{"stdio"}})
	})
	t.Run("HTTP", func(t *testing.T) { useReferenceServer(t, Server{Name: "all", URL: serveOverHTTP(t, program)}) })
}

func serveOverHTTP(t *testing.T, program string) string {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := probe.Addr().(*net.TCPAddr)
	probe.Close()
	server := exec.CommandContext(t.Context(), program, "streamableHttp")
	server.Env = []string{"PATH=" + os.Getenv("PATH"), fmt.Sprintf("PORT=%d", address.Port)}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			conn.Close()
			break
		}
	}
	return "http://" + address.String() + "/mcp"
}

func useReferenceServer(t *testing.T, server Server) {
	u := ready(t, server)
	u.access.Approve = func(context.Context, string, json.RawMessage) error { return nil }
	t.Log(u.names())
	u.call("mcp__all__echo", `{"message":"héllo"}`, "héllo")
	u.call("mcp__all__get-sum", `{"a":"2","b":40}`, "42")
	if images := u.call("mcp__all__get-tiny-image", "").Images; len(images) != 1 || images[0].MIME != "image/png" {
		t.Fatalf("images: %v", images)
	}
	var progress strings.Builder
	result := u.run(t.Context(), "mcp__all__trigger-long-running-operation", tools.Call{
		Args: json.RawMessage(`{"duration":3,"steps":3}`), Progress: func(chunk string) { progress.WriteString(chunk) },
	})
	if result.Failed || !strings.Contains(result.Text, "completed") || !strings.HasPrefix(progress.String(), "1/3\n2/3\n") {
		t.Fatalf("progress %q, result %+v", progress.String(), result)
	}
}
