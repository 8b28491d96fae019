package tools

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	apiKey  = "sk-4eC39HqLyjWDarjtT1zdp7dc"
	dotEnv  = "PORT=3000\r\nAPI_KEY=" + apiKey + "\r\nDB_URL=postgres://app:hunter2@db/app\r\n"
	keyMask = "[masked:API_KEY]"
)

func TestARewrittenEnvFileKeepsItsValues(t *testing.T) {
	p := newProject(t, map[string]string{"api/.env": dotEnv})
	p.gives("read", args{"path": "api/.env"}, "1\tPORT=3000\n2\tAPI_KEY="+keyMask+"\n3\tDB_URL=postgres://app:[masked:DB_URL]@db/app")
	result := p.use("write", args{"path": "api/.env", "content": "DB_URL=postgres://app:[masked:DB_URL]@db/test\nexport API_KEY=\"" + keyMask + "\"\nPORT=4000\n"})
	p.holds("api/.env", "DB_URL=postgres://app:hunter2@db/test\r\nexport API_KEY=\""+apiKey+"\"\r\nPORT=4000\r\n")
	omits(t, result.Diff+result.Text, apiKey, "hunter2")

	p.use("edit", change("api/.env", keyMask+"\"\nPORT=4000", keyMask+"\"\nPORT=5000"))
	mentions(t, p.content("api/.env"), apiKey+"\"\r\nPORT=5000")
	result = p.use("edit", change("api/.env", keyMask, "sk-9zY81AbCdEfGh2345678"))
	omits(t, result.Diff+p.read("api/.env"), "sk-9zY81")
	p.use("edit", change("api/.env", "sk-9zY81AbCdEfGh2345678", "none"))
	mentions(t, p.content("api/.env"), `API_KEY="none"`)
}

func TestAMaskCannotMoveOrRevealASecret(t *testing.T) {
	p := newProject(t, map[string]string{".env": dotEnv, "config.py": "key = '" + apiKey + "'\ndebug = 1\n"})
	p.read(".env")
	omits(t, p.read("config.py"), apiKey)
	p.refuses("write", args{"path": "public.txt", "content": keyMask}, "can't be copied")
	p.refuses("write", args{"path": "web/.env", "content": "API_KEY=" + keyMask}, "can't be copied")
	p.refuses("edit", change(".env", "PORT=3000", "PORT="+keyMask), "line 1")
	p.refuses("edit", change(".env", "API_KEY=", "NEXT_PUBLIC_KEY="), "renamed")
	p.refuses("edit", change(".env", "@db/", "@other.example/"), "moved")
	p.refuses("edit", change(".env", "PORT=3000", "API_KEY="+keyMask), "copied")
	p.refuses("edit", change(".env", "=sk-4", "=sk -4"), "not in the file")
	p.refuses("edit", change(".env", "[masked:API", "[mosked:API"), "part of")
	mentions(t, p.use("grep", args{"pattern": "sk-4"}).Text, "No matches")
	p.gives("grep", args{"pattern": "API_KEY="}, ".env:2:API_KEY="+keyMask)
	p.holds(".env", dotEnv)

	p.use("write", args{"path": "config.py", "content": "key = '" + keyMask + "'\ndebug = 0\n"})
	p.holds("config.py", "key = '"+apiKey+"'\ndebug = 0\n")

	command := Tool{Name: "shell", Run: func(context.Context, Call) (Result, error) { panic("it ran") }}
	result := p.runner.Run(t.Context(), command, Call{Args: json.RawMessage(`{"command":"echo API_KEY=` + keyMask + ` > .env"}`)})
	mentions(t, result.Text, "nothing was run")
}

func TestACutNeverShowsPartOfASecret(t *testing.T) {
	p := newProject(t, map[string]string{".env": dotEnv})
	for _, width := range []int{maxMatchWidth, maxLineLength, 64 << 10} {
		p.put("f", "x"+strings.Repeat(" ", width-12)+apiKey+strings.Repeat(" ", 100<<10)+"\ny")
		omits(t, p.read("f")+p.use("grep", args{"pattern": "x"}).Text+p.use("grep", args{"pattern": "^y", "context": 1}).Text, apiKey[:6])
	}
}

func TestEverythingThatLeavesAToolIsMasked(t *testing.T) {
	p := newProject(t, map[string]string{".env": dotEnv})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{apiKey, "sk-4e", "é", "\n", "//app:hunter2@", "s"})).Draw(t, "text"), "")
		var live strings.Builder
		tool := Tool{Run: func(_ context.Context, call Call) (Result, error) {
			for rest := text; rest != ""; {
				size := rapid.IntRange(1, min(len(rest), 40)).Draw(t, "size")
				call.Progress(rest[:size])
				rest = rest[size:]
			}
			return Result{Text: text, Shown: text + ".", Diff: text}, errors.New(text)
		}}
		result := p.runner.Run(context.Background(), tool, Call{Progress: func(chunk string) { live.WriteString(strings.ToValidUTF8(chunk, "?")) }})
		want := strings.NewReplacer(apiKey, keyMask, "hunter2", "[masked:DB_URL]").Replace(text)
		if live.String() != want || result.Shown != want+"." || result.Diff != want || strings.Contains(result.Text, apiKey) {
			t.Fatalf("live %q, result %+v", live.String(), result)
		}
	})
}

func TestAnEnvFileThatACommandMakesIsMaskedInLiveOutput(t *testing.T) {
	for file, command := range map[string]string{".env": `{"command":"make setup"}`, "api/.env.local": `{"command":"cat api/.env.local"}`} {
		p := newProject(t, nil)
		tool := Tool{Run: func(_ context.Context, call Call) (Result, error) {
			call.Progress("starting\n")
			p.put(file, dotEnv)
			call.Progress(dotEnv)
			return Result{}, nil
		}}
		var live strings.Builder
		p.runner.Run(t.Context(), tool, Call{Args: json.RawMessage(command), Progress: func(chunk string) { live.WriteString(chunk) }})
		mentions(t, live.String(), keyMask)
	}
}

func TestALongResultKeepsItsEndsAndSpillsTheRest(t *testing.T) {
	p := newProject(t, map[string]string{".env": dotEnv})
	text := "first\n" + strings.Repeat("é "+apiKey+"\n", 20_000) + "last"
	tool := Tool{ReadOnly: true, Run: func(context.Context, Call) (Result, error) { return Result{Text: text}, nil }}
	clipped := p.runner.Run(t.Context(), tool, Call{}).Text
	if len(clipped) > MaxResult || !strings.HasPrefix(clipped, "first\n") || !strings.HasSuffix(clipped, "\nlast") {
		t.Fatalf("%d bytes: %.100s", len(clipped), clipped)
	}
	omits(t, clipped, "sk-", unreadable)
	_, spill, _ := strings.Cut(clipped, "grep: ")
	spill, _, _ = strings.Cut(spill, " ...]")
	if whole, _ := os.ReadFile(spill); string(whole) != strings.ReplaceAll(text, apiKey, keyMask) {
		t.Fatalf("%s does not hold the masked text", spill)
	}
	p.gives("read", args{"path": spill, "offset": 20_002}, "20002\tlast")
}

func TestEndlessOutputIsCapped(t *testing.T) {
	p := newProject(t, nil)
	out := p.runner.NewOutput()
	chunk := []byte(strings.Repeat("y\n", 16<<10))
	for range 1100 {
		_, _ = out.Write(chunk)
	}
	if cap(out.text) > 10*MaxResult {
		t.Fatalf("it holds %d bytes", cap(out.text))
	}
	mentions(t, out.Take(), "34.3 MB left out. Only the first 32.0 MB were saved")
	_, _ = out.Write([]byte("more"))
	if got := out.Take(); got != "more" {
		t.Fatalf("then came %q", got)
	}
}
