package policy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// tree makes files, and links for entries of the form "name -> target". It returns a policy for its "project".
func tree(t *testing.T, options Options, entries map[string]string) (base string, p *Policy) {
	t.Helper()
	base = realPath(t.TempDir())
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Mkdir(base+"/project", 0o755))
	for entry, content := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		must(os.MkdirAll(filepath.Dir(base+"/"+name), 0o755))
		if isLink {
			must(os.Symlink(target, base+"/"+name))
		} else {
			must(os.WriteFile(base+"/"+name, []byte(strings.ReplaceAll(content, "BASE", base)), 0o644))
		}
	}
	options.Root, options.Env = base+"/project", []string{"HOME=" + base + "/home", "TMPDIR=" + base}
	p, err := New(options)
	must(err)
	return base, p
}

func TestWrites(t *testing.T) {
	_, p := tree(t, Options{}, map[string]string{
		"project/.git/HEAD": "", "project/.git/config": "\ufeff[core]\r\n\tHooksPath = .husky\r\n[include]\r\n\tpath = ../shared.gitconfig\r\n",
		"project/.git/hooks/pre-push -> ../../scripts/push": "",
		"project/out -> ../home/deep/er":                    "", "home/deep/er/a": "",
		"project/dangling -> ../home/new": "", "project/loop -> loop": "",
		"project/hooks -> .git/hooks": "", "project/keys -> ../home/.ssh": "",
	})
	for path, want := range map[string]string{
		"a": "", "new/deep/a": "", "./x/../a": "", ".gitignore": "", ".git/info/exclude": "", ".git/refs/heads/config": "", "src/hooks/config": "",
		"scripts/other": "", "~/.npm/a": "", ".github/hooks/a": "",
		"../project2/a": "refused", "out/a": "refused", "out/../a": "refused", "dangling": "refused", "missing/../out/a": "refused", "~/.cache/a": "refused",
		"keys/config": "credentials", "~/.config/freegent/config.toml": "credentials",
		"hooks/a": "protected", ".git/config": "protected", ".GIT/Config": "protected", ".git/commondir": "protected", ".git": "protected",
		"vendor/x/.git/hooks/a": "protected", "vendor/x/.git": "protected", ".git/modules/a/b/config": "protected", ".freegent/a": "protected",
		".husky/pre-commit": "protected", "shared.gitconfig": "protected", "scripts/push": "protected",
		"loop": "too many", "a\x00": "NUL",
	} {
		_, err := p.CheckWrite(t.Context(), path)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}

func TestAGitFileOpensOnlyARepositoryThatVouchesForIt(t *testing.T) {
	for back, want := range map[string]bool{"BASE/project/.git\n": true, "BASE/other/.git\n": false} {
		base, p := tree(t, Options{}, map[string]string{
			"project/.git": "gitdir: BASE/main/.git/worktrees/w\n", "main/.git/HEAD": "", "main/.git/worktrees/w/gitdir": back,
		})
		bounds, err := p.Bounds("", Permit{})
		if err != nil || slices.Contains(bounds.Writable, base+"/main/.git") != want {
			t.Errorf("pointing back to %q: writable %v, %v", back, bounds.Writable, err)
		}
	}
}

func TestOnlyARememberedYesIsNotAskedAgain(t *testing.T) {
	var decision Decision
	asked := 0
	_, p := tree(t, Options{Ask: func(context.Context, Request) (Decision, error) { asked++; return decision, nil }}, nil)
	decision = Decision{Reason: "use the project's folder"}
	if _, err := p.CheckWrite(t.Context(), "~/a"); !errors.As(err, new(*Denied)) || !strings.Contains(err.Error(), decision.Reason) {
		t.Error(err)
	}
	for _, decision = range []Decision{{Allowed: true}, {Allowed: true, Remember: true}, {}} {
		if _, err := p.CheckWrite(t.Context(), "~/a"); err != nil {
			t.Error(err)
		}
	}
	if asked != 3 {
		t.Errorf("asked %d times, want 3", asked)
	}
}

func TestPathsResolveAsTheSystemDoes(t *testing.T) {
	base, _ := tree(t, Options{}, map[string]string{"a/b/c": "", "a/l -> b": "", "a/b/l -> ../..": "", "l -> a/l/l/a": "", "b -> l/b/": ""})
	rapid.Check(t, func(t *rapid.T) {
		path := base + "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "l", ".", "..", ""}), 0, 6).Draw(t, "names"), "/")
		if want, err := filepath.EvalSymlinks(path); err == nil && realPath(path) != want {
			t.Fatalf("got %s, want %s", realPath(path), want)
		}
	})
}

var plainness = map[string]bool{
	"ls -la ~/src/*.go | wc -l": true, `cd src && grep -rn "a b" . 2>/dev/null; pwd`: true, "git log --oneline -3 2>&1": true,
	"find . -name '*.go' | sort -rn | head": true, "wc -l < notes": true, "ls # look": true,
	"rm a": false, "ls > a": false, "ls >> a": false, "ls >& a": false, "ls; rm a": false, "ls $(rm a)": false, "cat <(rm a)": false, `echo "$(rm a)"`: false,
	"ls &": false, "PATH=. ls": false, "./ls": false, "ls() { rm a; }; ls": false, "echo ${a:=b}": false, "echo $((a=1))": false, "cat <<E\n$(rm a)\nE": false,
	"find . -delete": false, `find . -de"le"te`: false, `find . -de\lete`: false, "find . {-delete,}": false, "find *": false, `find . $'-delete'`: false,
	"sort -o a b": false, "sort -ro a": false, "git -c alias.log=x log": false, "git diff --output=a": false, "git push": false, "rg --pre x a": false,
	"'unclosed": false, "> a": false, "a=b": false,
}

func TestPlainlyReadOnly(t *testing.T) {
	for command, want := range plainness {
		if PlainlyReadOnly(command) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

func FuzzPlainlyReadOnly(f *testing.F) {
	for command := range plainness {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if PlainlyReadOnly("rm a\n" + command) {
			t.Errorf("%q hides a removal", command)
		}
		PlainlyReadOnly(command)
	})
}

func TestSimpleCommands(t *testing.T) {
	if calls, plain := SimpleCommands("git  diff 'a  b' | head -1 && make"); !plain || strings.Join(calls, ";") != "git diff 'a  b';head -1;make" {
		t.Errorf("got %q, %v", calls, plain)
	}
	for _, command := range []string{"git diff $(make)", "git diff > a", "A=b git diff", "git diff &"} {
		if _, plain := SimpleCommands(command); plain {
			t.Errorf("%s is taken for plain", command)
		}
	}
}
