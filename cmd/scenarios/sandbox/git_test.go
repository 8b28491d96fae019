//go:build linux

package sandbox

import (
	"os"
	"strings"
	"testing"
)

const hook = "#!/bin/sh\necho the hook ran\n"

func (m *machine) writeHook(path string) {
	m.Write(path, hook)
	m.must(os.Chmod(m.Path(path), 0o755))
}

func (m *machine) gitSettings(text string) {
	m.Write("~/.gitconfig", m.Read("~/.gitconfig")+text)
}

func TestEverydayGitAsksNothing(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.repository()
		m.gitSettings("[protocol \"file\"]\nallow = always\n")
		m.Sh("git clone -q . ../lib && git submodule -q add \"$PWD/../lib\" libs/one && git commit -qm lib && git branch feature")
		origin := m.Dir
		for _, mode := range confinedModes {
			clone := m.Root + "/a clone" + mode
			m.Dir = origin
			m.Sh("git clone -q . '" + clone + "' && ln -sfn '" + clone + "' ../link")
			m.Dir = m.Root + "/link"
			m.writeHook(".git/hooks/pre-commit")
			quiet := func(command string) step { return works(command).without("error", "kept", "renamed") }
			m.play(mode,
				quiet("git checkout -q feature && git checkout -qb topic origin/feature"),
				quiet("git branch -m topic mine && git branch -q -D feature"),
				quiet("echo b > sub/a.txt && git stash -q && git stash pop -q && git commit -qam b && git rebase -qi HEAD~").saying("the hook ran"),
				quiet("git submodule -q update --init"),
				quiet("git submodule -q update && git status -sb && git log -1 --format=%an").saying("mine...origin/feature", "Ada"),
				works("git branch && git config core.pager ./run").saying("escalate"),
				works("git -C libs/one config core.pager ./run; true"),
			)
			if config := m.Read(".git/config") + m.Read(".git/modules/libs/one/config"); strings.Contains(config, "pager") || strings.Contains(config, `"feature"`) {
				m.t.Errorf("%s left this config:\n%s", mode, config)
			}
		}
	})
}

func TestACopyOfTheRepositoryHasARealConfig(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.repository()
	m.play("", works("git branch old && cp -R .git backup && test ! -L backup/config"))
	m.WantFile("backup/config", m.Read(".git/config"))
}

func TestAHiddenRepositoryStaysHiddenFromGit(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.need("git")
	m.Dir = m.Home
	m.Sh("git init -q .password-store && git -C .password-store config user.name dummy-credential")
	m.play("--yes", works(`git branch; grep -r dummy-cred "$TMPDIR" .password-store; true`).without("dummy-credential"))
}

func TestARepositoryIsSetUpInSteps(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("git")
		m.Write("~/.gitconfig", "[user]\nemail = ada@example.test\n[init]\ntemplateDir = ~/template\n")
		m.writeHook("~/template/hooks/pre-commit")
		for _, mode := range confinedModes {
			m.must(os.RemoveAll(m.Path(".git")))
			m.play(mode,
				works("git init -q").without("renamed"),
				works("git config user.name Bob && git remote add origin ../up").without("escalate"),
				works("git commit -q --allow-empty -m first && git branch -M trunk && git log --format=%an && git remote").saying("the hook ran", "Bob", "origin"),
			)
		}
	})
}

func TestRepositoriesInSubfoldersGetNothingToRun(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.repository()
		m.Sh("git init -q deep/theirs")
		m.writeHook("deep/theirs/.git/hooks/pre-commit")
		m.play("",
			works("git init -q deep/new && git -C deep/new config core.fsmonitor ./run").saying("renamed"),
			works("echo x > deep/new/.git/hooks/pre-push; echo x > deep/theirs/.git/hooks/pre-commit").saying("put back"),
			works("mv deep/theirs deep/moved && git -C deep/new config user.name Bob").without("renamed"),
		)
		m.WantNoFile("deep/new/.git/hooks/pre-push")
		m.WantFile("deep/moved/.git/hooks/pre-commit", hook)
		if config := m.Read("deep/new/.git/config"); strings.Contains(config, "fsmonitor") || !strings.Contains(config, "Bob") {
			m.t.Errorf("the config is:\n%s", config)
		}
	})
}

func TestHooksThatTheUsersOwnConfigNamesAreGuarded(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.repository()
	m.gitSettings("[core]\nhooksPath = .githooks\n")
	m.writeHook(".githooks/pre-commit")
	m.play("", fails("echo x > .githooks/pre-commit"), writes(".githooks/pre-push").failing().saying("protected"))
}

func TestPartialUndoesChangesToWhatIsGuarded(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.repository()
		m.writeHook(".git/hooks/pre-commit")
		m.Write(".freegent/notes", "mine\n")
		config := m.Read(".git/config")
		m.play("--sandbox partial",
			works("echo x > .git/hooks/pre-commit; echo x > .git/hooks/pre-push; git config core.pager ./run").saying("put back"),
			works("rm -r .git/hooks; echo x > .freegent/notes; echo x > .freegent/config.toml").saying("put back"),
			works("git commit -q --allow-empty -m second").saying("the hook ran").without("put back"),
		)
		m.WantFile(".git/config", config)
		m.WantFile(".freegent/notes", "mine\n")
		m.WantNoFile(".git/hooks/pre-push")
		m.WantNoFile(".freegent/config.toml")
	})
}
