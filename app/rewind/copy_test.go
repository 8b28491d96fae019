package rewind

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACopyHasGitWhereverTheWorkspaceIs(t *testing.T) {
	needGit(t)
	const files = "mkdir -p d/e d.x; echo 1 | tee a b d/e/c d.x/f; ln -s a l;"
	const outer = "mkdir -p apps/web; echo 1 > top; printf '*.log\\r\\n/apps/web/gen/\\n/new\\n' > .gitignore; (cd apps/web;" + files + ");"
	const commit = "git init -q; git add .; git commit -qm first;"
	for name, test := range map[string]struct{ setup, root string }{
		"linked worktree":    {"mkdir main; cd main; printf '*.log\\ngen/' > .gitignore;" + files + commit + "git worktree add -q ../linked", "linked"},
		"subfolder":          {outer + commit, "apps/web"},
		"subfolder of those": {"mkdir main; cd main;" + outer + commit + "git worktree add -q ../linked", "linked/apps/web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, false)
			f.sh(test.setup)
			f.close()
			dir := filepath.Join(f.root, "..", "copy")
			f.root = filepath.Join(f.root, test.root)
			f.open(f.stores.Sessions.New(f.root))
			f.sh("echo 2 > b; : > x.log; : > new")
			check(t, os.Mkdir(dir, 0o700))
			base, err := f.Copy(t.Context(), dir)
			check(t, err)
			inCopy := func(script string) string { return f.sh("cd '" + dir + "';" + script) }
			if got := inCopy("mkdir gen; : > gen/x; git status -s"); got != " M b\n?? new\n" {
				t.Errorf("git status says %q", got)
			}
			wantText(t, inCopy("git fsck --strict; git log --format=%s; git diff"), "first\n", "-1\n+2\n")
			inCopy("echo 3 > a; git commit -qam second")
			f.turn(func() {
				merged, err := f.Merge(t.Context(), dir, base)
				check(t, err)
				wantText(t, merged.Files, "[{a 1 1}]")
			})
			if got := f.sh("git log --all --format=%s; test ! -d .git"); got != "first\n" {
				t.Errorf("the real history is %q", got)
			}
		})
	}
}
