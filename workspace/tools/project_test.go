package tools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"freegent/app/secrets"
	"freegent/workspace/policy"
)

type args = map[string]any

// project is a real folder, with the real policy and masker around the file tools.
type project struct {
	testing.TB
	root, home string
	masker     *secrets.Masker
	policy     *policy.Policy
	runner     *Runner
	files      *Files
	// call is the template of each call.
	call Call
}

func newProject(t testing.TB, files map[string]string) *project {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{TB: t, root: filepath.Join(base, "project"), home: filepath.Join(base, "home")}
	p.must(os.Mkdir(p.root, 0o755))
	p.must(os.Mkdir(p.home, 0o755))
	for name, content := range files {
		p.put(name, content)
	}
	p.policy, err = policy.New(policy.Options{Root: p.root, Env: []string{"HOME=" + p.home}})
	p.must(err)
	t.Cleanup(func() { p.policy.Close() })
	p.masker = secrets.NewMasker(p.root)
	p.runner = &Runner{Secrets: p.masker, SpillFolder: p.policy.TempDir}
	p.files = NewFiles(p.masker)
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.root, name) }

func (p *project) put(name, content string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(content), 0o644))
}

func (p *project) content(name string) string {
	p.Helper()
	content, err := os.ReadFile(p.path(name))
	p.must(err)
	return string(content)
}

func (p *project) holds(name, want string) {
	p.Helper()
	if got := p.content(name); got != want {
		p.Fatalf("%s holds\n%q, want\n%q", name, got, want)
	}
}

func (p *project) try(name string, arguments args) Result {
	call := p.call
	call.Args, _ = json.Marshal(arguments)
	for _, tool := range p.files.Tools(p.policy) {
		if tool.Name == name {
			return p.runner.Run(p.Context(), tool, call)
		}
	}
	panic("no tool " + name)
}

func (p *project) use(name string, arguments args) Result {
	p.Helper()
	result := p.try(name, arguments)
	if result.Failed {
		p.Fatalf("%s failed: %s", name, result.Text)
	}
	return result
}

func (p *project) gives(name string, arguments args, want string) {
	p.Helper()
	if got := p.use(name, arguments).Text; got != want {
		p.Fatalf("%s %v gave\n%s\nwant\n%s", name, arguments, got, want)
	}
}

func (p *project) refuses(name string, arguments args, phrases ...string) {
	p.Helper()
	result := p.try(name, arguments)
	if !result.Failed {
		p.Fatalf("%s %v succeeded: %s", name, arguments, result.Text)
	}
	mentions(p, result.Text, phrases...)
}

func (p *project) read(name string) string {
	p.Helper()
	return p.use("read", args{"path": name}).Text
}

func change(name, old, new string) args {
	return args{"path": name, "old_string": old, "new_string": new}
}

func mentions(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("no %q in:\n%.2000s", phrase, text)
		}
	}
}

func omits(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("%q is in:\n%.2000s", phrase, text)
		}
	}
}
