// Package tools_test runs the file tools and masking through the real program.
package tools_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

type args = mockmodel.Args

var (
	call = mockmodel.Call
	done = mockmodel.Text("Done.")
)

// wantResult checks what the model was told of the call in its reply of that number.
func wantResult(t *testing.T, p *harness.Project, reply int, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if text := p.Request(reply + 1).Last().Text; !strings.Contains(text, phrase) {
			t.Fatalf("result %d has no %q:\n%.1000s", reply, phrase, text)
		}
	}
}

func TestAWeakModelGetsThereByFollowingTheErrors(t *testing.T) {
	t.Parallel()
	fix := args{"path": "src/run.sh", "old_string": "if ok; then\n    echo helo\nfi", "new_string": "if ok; then\n    echo hello\n    exit\nfi"}
	p := harness.New(t,
		call("grep", args{"query": "HELO", "-i": "true"}),
		call("read", args{}),
		call("read", args{"file_path": "run.sh"}),
		call("edit", fix),
		call("read", args{"file_path": "src/run.sh", "limit": "10"}),
		call("edit", args{"path": "src/run.sh", "old_string": "echo hallo", "new_string": "echo hello"}),
		call("edit", fix),
		done)
	p.Write("src/run.sh", "# caf\xe9  \r\nif ok; then\r\n\techo helo\r\nfi")
	if err := os.Chmod(p.Path("src/run.sh"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.Agent("-m", "fix the greeting").WantExit(0)

	wantResult(t, p, 1, "src/run.sh:3:\techo helo")
	wantResult(t, p, 2, "path is missing", `{"path": string`)
	wantResult(t, p, 3, "Did you mean src/run.sh?")
	wantResult(t, p, 4, "Read it first")
	wantResult(t, p, 6, "nearest", "3\t\techo helo")
	p.WantFile("src/run.sh", "# caf\xe9  \r\nif ok; then\r\n\techo hello\r\n\texit\r\nfi")
	if info, _ := os.Stat(p.Path("src/run.sh")); info.Mode() != 0o755 {
		t.Fatalf("the mode is %v", info.Mode())
	}
}

func TestSecretsReachNeitherTheModelNorTheStores(t *testing.T) {
	t.Parallel()
	const token, key = "tok_9f86d081884c7d659a2f", "sk-provider-4eC39HqLyjWD"
	p := harness.New(t,
		call("read", args{"path": "api/.env"}).Call("grep", args{"pattern": "tok_|sk-|notes"}),
		call("write", args{"path": "api/.env", "content": "PORT=4000\nAPP_TOKEN=[masked:APP_TOKEN]\n"}),
		call("write", args{"path": "public.txt", "content": "[masked:APP_TOKEN]"}),
		call("shell", args{"command": "echo 'APP_TOKEN=[masked:APP_TOKEN]' > api/.env"}),
		call("shell", args{"command": "seq 9000; head -c 25 api/.env; tail -c +26 api/.env; seq 9000; cat notes.txt"}),
		done)
	p.Write("api/.env", "PORT=3000\nAPP_TOKEN="+token+"\n")
	p.Write("notes.txt", "notes: "+key+"\n")
	result := p.Agent("--api-key", key, "-m", "move to port 4000").WantExit(0)

	p.WantFile("api/.env", "PORT=4000\nAPP_TOKEN="+token+"\n")
	p.WantNoFile("public.txt")
	wantResult(t, p, 1, "notes.txt:1:notes: [masked:")
	wantResult(t, p, 4, "nothing was run")
	wantResult(t, p, 5, "left out", "notes: [masked:")
	log, _ := os.ReadFile(p.LogFile)
	for _, secret := range []string{token[:12], key[:16]} {
		if strings.Contains(string(p.Request(6).Body)+result.Stdout+result.Stderr+string(log), secret) {
			t.Errorf("%s was sent, printed or logged", secret)
		}
		for name, content := range p.Files("~/") {
			if strings.HasSuffix(name, ".jsonl") && strings.Contains(content, secret) {
				t.Errorf("%s is in %s", secret, name)
			}
		}
	}
}

func TestTheRestOfALongResultCanBeRead(t *testing.T) {
	t.Parallel()
	p := harness.New(t,
		call("shell", args{"command": "seq 50000"}),
		mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
			_, path, _ := strings.Cut(request.Last().Text, "grep: ")
			path, _, _ = strings.Cut(path, " ...]")
			return call("grep", args{"pattern": "^25000$", "path": path})
		}),
		done)
	p.Agent("-m", "count").WantExit(0)
	wantResult(t, p, 1, "1\n2\n", "49999\n50000")
	wantResult(t, p, 2, ":25000:25000")
	if size := len(p.Request(2).Last().Text); size > 30_000 {
		t.Fatalf("the result has %d bytes", size)
	}
}

func TestTheModelSeesAnImageThatItReads(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		t.Fatal(err)
	}
	p := harness.New(t, call("read", args{"path": "shot.png"}), done)
	p.Write("shot.png", picture.String())
	p.Agent("-m", "look").WantExit(0)
	if !slices.ContainsFunc(p.Request(2).Messages, func(m mockmodel.Message) bool { return m.Images == 1 }) {
		t.Fatalf("no image in %+v", p.Request(2).Messages)
	}
}

func TestARepositorysReviewerStillCannotWrite(t *testing.T) {
	t.Parallel()
	p := harness.New(t, call("write", args{"path": "a", "content": "x"}), call("shell", args{"command": "echo x > b"}), done)
	p.Write("roles/reviewer.md", "\ufeff---\r\ndescription: Use when: unsure\r\ntools: Read, Write, Bash\r\n---\r\nReview kindly.\r\n")
	p.Agent("--role", "reviewer", "-m", "review").WantExit(0)
	if first := p.Request(1); !strings.Contains(first.System, "Review kindly.") || slices.Contains(first.Tools, "write") || !slices.Contains(first.Tools, "read") {
		t.Fatalf("tools %v, prompt %q", first.Tools, first.System)
	}
	p.WantNoFile("a")
	p.WantNoFile("b")
}
