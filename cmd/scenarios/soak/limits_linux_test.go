package soak

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// huge is far past every limit, and takes no room on the disk.
const huge = 1 << 30

type endless struct{}

func (endless) Read(to []byte) (int, error) { return copy(to, strings.Repeat("x", len(to))), nil }

// A refusal is quick if the input is not taken in first, which memory shows without a clock.
func TestHugeInputIsRefusedUnread(t *testing.T) {
	text := strings.Repeat("a line of text\n", 5000)
	const picture = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	for name, c := range map[string]struct {
		// file is made huge, after start. Standard input never ends.
		file, start string
		args        string
		call        mock.Reply
		says        string
	}{
		"message file":  {file: "big", start: text, args: "agent --message-file big", says: "4 MiB"},
		"message input": {args: "agent --message-file -", says: "4 MiB"},
		"configuration": {file: harness.ConfigFile, args: "config validate", says: "1 MiB"},
		"credentials":   {file: "~/.config/freegent/credentials", args: "agent -m hi --provider groq", says: "1 MiB"},
		".env":          {file: ".env", start: "A=b\n", says: "Here."},
		"role":          {file: "roles/big.md", start: text, args: "agent --role big -m hi", says: "256 KB"},
		"workflow":      {file: "roles/big.toml", args: "agent --role big -m hi", says: "256 KB"},
		"instructions":  {file: "AGENTS.md", start: text, says: "256 KB"},
		"skill":         {file: "skills/big/SKILL.md", start: text, says: "256 KB"},
		"ignore file":   {file: ".gitignore", start: text, call: mock.Call("glob", mock.Args{"pattern": "*.go"}), says: "No files"},
		"own settings":  {file: ".freegent/config.toml", says: "1 MiB"},
		"secret":        {args: "secrets store KEY --host example.test", says: "16384 bytes"},
		"editor":        {args: "acp", says: "10 MiB"},
		"attachment":    {file: "big.png", start: picture, args: "agent -m @big.png", says: "32.0 MB"},
		"read":          {file: "big", start: text, call: mock.Call("read", mock.Args{"path": "big"}), says: "To go on"},
		"read an image": {file: "big.png", start: picture, call: mock.Call("read", mock.Args{"path": "big.png"}), says: "32.0 MB"},
		"edit":          {file: "big", start: text, call: mock.Call("edit", mock.Args{"path": "big", "old_string": "a", "new_string": "b"}), says: "16.0 MB"},
		"checkpoint":    {file: "big", call: mock.Call("shell", mock.Args{"command": "echo passed over"}), says: "passed over"},
	} {
		t.Run(name, func(t *testing.T) {
			p := harness.New(t, c.call.Text("Here."))
			p.Model.Always(mock.Func(func(request mock.Request) mock.Reply { return mock.Text(request.Last().Text) }))
			if c.file != "" {
				p.Write(c.file, c.start)
				if err := os.Truncate(p.Path(c.file), huge); err != nil {
					t.Fatal(err)
				}
			}
			args := strings.Fields(c.args)
			if c.args == "" {
				args = []string{"agent", "-m", "hi"}
			}
			if args[0] == "agent" {
				args = append(args, p.Flags...)
			}
			command := p.Freegent(args...)
			command.Stdin = io.LimitReader(endless{}, huge)
			result := harness.StartProcess(t, command).Wait()
			said, peak := result.Stdout+result.Stderr, result.State.SysUsage().(*syscall.Rusage).Maxrss<<10
			t.Logf("exit %d after %v of CPU, at %d MB: %.200q", result.Exit, result.State.UserTime()+result.State.SystemTime(), peak>>20, said[max(len(said)-200, 0):])
			if result.Exit < 0 || !strings.Contains(said, c.says) || peak > huge*3/4 {
				t.Errorf("want %q, and little memory taken", c.says)
			}
		})
	}
}
