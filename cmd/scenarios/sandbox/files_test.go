//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

var confinedModes = []string{"--sandbox workspace", "--sandbox partial"}

func TestWritesStayInBounds(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.Write("~/notes.txt", "mine\n")
		m.Write("~/.npm/kept", "")
		m.must(os.Symlink(m.Home, m.Path("link")))
		for _, mode := range confinedModes {
			m.play(mode,
				works(`mkdir -p d && echo a > d/a && mv d/a b && echo t > "$TMPDIR/t" && mv "$TMPDIR/t" c && echo n > ~/.npm/n && echo > /dev/null && mktemp`),
				works("cat ~/notes.txt").saying("mine"),
				fails("echo x > ~/notes.txt").saying("needs"),
				works("echo x > ~/notes.txt | cat").saying("needs"),
				fails("rm ~/notes.txt"),
				fails("touch link/new"),
				fails("ln ~/notes.txt hard"),
				fails("mkdir -p ~/.cache/other"),
				writes("link/new").failing().saying("refused"),
				writes("../new").failing().saying("refused"),
			).WantStderr("Denied: write to "+m.Path("~/new"), "--yes")
			m.WantFile("b", "a\n")
			m.WantFile("c", "t\n")
			m.WantFile("~/.npm/n", "n\n")
			m.WantFile("~/notes.txt", "mine\n")
			m.WantNoFile("~/new")
		}
		m.play("", fails("chmod 777 ~/notes.txt"))
		if left, _ := os.ReadDir(filepath.Join(m.Root, "tmp")); len(left) > 0 {
			m.t.Errorf("left in the temp folder: %v", left)
		}
	})
}

func TestTmpIsPrivateAndSharedWithFileTools(t *testing.T) {
	asEachUser(t, func(m *machine) {
		theirs, err := os.CreateTemp("/tmp", "dummy-*.log")
		if err != nil || !strings.HasPrefix(m.Root, "/tmp/") {
			m.t.Skip("the tests do not run in /tmp")
		}
		defer os.Remove(theirs.Name())
		_, err = theirs.WriteString("the user's log\n")
		m.must(err)
		m.must(theirs.Chmod(0o666))
		m.must(theirs.Close())
		ours := m.Root + "-scratch"
		m.play("",
			works("ls /tmp").without(filepath.Base(theirs.Name())),
			works("echo by-command > "+ours),
			reads(ours).saying("by-command"),
			writes(ours+".txt"),
			works("cat "+ours+".txt").saying("x"),
			works("cat "+theirs.Name()).saying("the user's log"),
			fails("echo x > "+theirs.Name()),
		)
		if _, err := os.Stat(ours); err == nil {
			m.t.Error("the command wrote to the real /tmp")
		}
	})
}

func TestNeedsGrantsAPathForOneCommand(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.Write("~/out/kept", "")
		m.play("", fails("echo x > ~/out/a").with("needs", []string{"~/out"}).saying("refused")).WantStderr("Denied")
		m.WantNoFile("~/out/a")
		for _, mode := range confinedModes {
			job := sleeper()
			m.play(mode+" --yes",
				works("echo up; "+job).with("background", true),
				works("echo x > ~/out/a").with("needs", []string{"~/out/a"}),
				fails("echo x > ~/out/b"),
				works("echo x > ~/new/deep/c").with("needs", []string{"~/new/deep/"}),
				call("job", mockmodel.Args{"id": "1"}).saying("is running"),
				fails("true").with("needs", []string{"~/.ssh"}).saying("credentials"),
			)
			m.WantFile("~/out/a", "x\n")
			m.WantNoFile("~/out/b")
			m.WantFile("~/new/deep/c", "x\n")
		}
	})
}

func TestCredentialsAreHidden(t *testing.T) {
	asEachUser(t, func(m *machine) {
		const key = "sk-dummy-0123456789abcdefghij"
		files := []string{"~/.ssh/id_ed25519", "~/.aws/credentials", "~/.netrc", "~/.npmrc", "~/.config/gh/hosts.yml", "~/.config/freegent/other", "~/.local/share/freegent/other", "~/real/token"}
		for _, file := range files {
			m.Write(file, "dummy-credential\n")
		}
		m.Write("~/.config/tool/settings", "harmless\n")
		m.must(os.Symlink(m.Path("~/real/token"), m.Path("~/.pypirc")))
		m.must(os.Symlink(m.Path("~/.ssh"), m.Path("keys")))
		m.Setenv("OPENAI_API_KEY", key)
		m.Setenv("RENAMED", key)
		m.Setenv("NPM_TOKEN", "dummy-token")
		m.Setenv("ORDINARY", "visible")
		// Counted by the command, since its output would be masked.
		const countKey = `echo found=$( { env; cat /proc/[0-9]*/environ; } 2>/dev/null | tr '\0' '\n' | grep -c '=sk-dumm[y]-0123')`
		for _, mode := range confinedModes {
			m.play(mode,
				works("cat keys/* "+strings.Join(files, " ")+" ~/.config/tool/settings; true").saying("harmless").without("dummy-credential"),
				works("env").saying("ORDINARY=visible").without("OPENAI_API_KEY", "RENAMED", "NPM_TOKEN"),
				works(countKey).saying("found=0"),
				reads("keys/id_ed25519").failing().saying("credentials"),
				reads("/proc/self/environ").failing(),
				call("grep", mockmodel.Args{"pattern": "dummy-cred|harmless", "path": m.Home}).saying("harmless").without("dummy-credential"),
			)
		}
		m.play("--yes",
			works("cat ~/.ssh/id_ed25519; env").with("escalate", "to push").saying("dummy-credential", "NPM_TOKEN").without("OPENAI_API_KEY"),
			works(`f=$(cut -d' ' -f4 /proc/$PPID/stat); echo found=$(tr '\0' '\n' < /proc/$f/environ | grep -c 'sk-dumm[y]')`).with("escalate", "to look").saying("found=0"),
		)
	})
}

func TestAKeyGivenAsAFlagIsErasedFromTheProcessListAndStillUsed(t *testing.T) {
	asEachUser(t, func(m *machine) {
		const key = "sk-flag-0123456789abcdefghij"
		m.Model.RequireKey(key)
		for _, mode := range []string{"partial", "off"} {
			m.play("--api-key "+key+" --sandbox "+mode,
				works(`f=$(cut -d' ' -f4 /proc/$PPID/stat); tr '\0' ' ' < /proc/$f/cmdline`).saying("--api-key ******"))
		}
	})
}

func TestACredentialInTheProjectIsNotCommittedEmpty(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.Write("kubeconfig", "dummy-credential\n")
		m.repository()
		m.Setenv("KUBECONFIG", m.Path("kubeconfig"))
		m.play("",
			fails("cat kubeconfig").without("dummy-credential"),
			works("git commit -qam all; git cat-file -s HEAD:kubeconfig").saying("17\n"),
		)
	})
}

func TestGitCommitsButKeepsItsHooksAndConfig(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.repository()
		m.Write(".freegent/notes", "mine\n")
		config := m.Read(".git/config")
		m.play("",
			works("echo b > b.txt && git add . && git commit -qm second && git checkout -qb topic && git stash list"),
			fails("git commit --allow-empty"),
			fails("echo x > .git/hooks/pre-commit"),
			fails("git config core.pager x").saying("escalate"),
			fails("echo x >> .git/config"),
			fails("mv .git/hooks .git/old"),
			fails("mv .git .old"),
			fails("echo x > .freegent/config.toml"),
			fails("mv .freegent .old"),
			works("echo ../sub > .git/commondir").saying("renamed"),
			writes(".git/hooks/pre-commit").failing().saying("protected"),
			writes(".freegent/config.toml").failing().saying("protected"),
			// The user's git replaces the file, which takes the mount off it.
			works("true").andThen(func() {
				m.Write(".git/config.new", config)
				m.must(os.Chown(m.Path(".git/config.new"), int(max(m.uid, uint32(os.Getuid()))), -1))
				m.must(os.Rename(m.Path(".git/config.new"), m.Path(".git/config")))
			}),
			fails("echo y >> .git/config"),
		)
		m.WantFile(".git/config", config)
		for _, path := range []string{".git/hooks/pre-commit", ".git/commondir", ".freegent/config.toml"} {
			m.WantNoFile(path)
		}
	})
}

func TestANewRepositoryIsGuardedOnceItExists(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	m.need("git")
	m.play("",
		works("mkdir .freegent && echo x > .freegent/config.toml").saying("renamed"),
		works("git init -q && git remote add origin ../plain && git config core.fsmonitor ./run && echo x > .git/hooks/pre-push").saying("renamed"),
		works("git config --local -l").saying("../plain").without("fsmonitor"),
		fails("echo x > .git/hooks/pre-commit"),
		works("git init -q clone"),
		works("rm -rf clone"),
		works("(until [ -e go ]; do sleep 0.01; done; echo .. > .git/commondir; touch done) &").andThen(func() {
			m.Write("go", "")
			m.WaitForFile("done")
		}),
	)
	for _, path := range []string{".freegent/config.toml", ".git/hooks/pre-push", ".git/commondir"} {
		m.WantNoFile(path)
	}
	m.Sh("rm -rf .git")
	m.play("", works("git init -q && git config user.name Ada").without("renamed"))
}

func TestGitCommitsFromASubfolderAndALinkedWorktree(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.repository()
		m.Sh("git worktree add -q ../linked")
		main := m.Dir
		for _, mode := range confinedModes {
			for _, dir := range []string{main + "/sub", m.Root + "/linked"} {
				m.Dir = dir
				m.play(mode,
					works("echo x >> new.txt && git add new.txt && git commit -qm second && git log --oneline -1").saying("second"),
					fails("touch "+main+"/outside"),
				)
			}
		}
		m.play("",
			fails("echo x > "+main+"/.git/hooks/pre-commit"),
			fails("echo gitdir: elsewhere > .git"),
			fails("echo elsewhere > "+main+"/.git/worktrees/linked/commondir"),
		)
	})
}

func TestEscalateAsks(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.repository()
		m.Sh("git init -q --bare ~/remote.git")
		const push = "git push -q ~/remote.git HEAD:refs/heads/main"
		m.play("", fails(push), fails(push).with("escalate", "to publish").saying("refused")).WantStderr("Denied: run outside the sandbox: git push")
		m.WantNoFile("~/remote.git/refs/heads/main")
		m.play("--yes", works(push).with("escalate", "to publish"))
		if !m.Exists("~/remote.git/refs/heads/main") {
			m.t.Error("nothing was pushed")
		}
	})
}

func TestReadOnly(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.Write("a.txt", "mine\n")
		for _, flags := range []string{"--sandbox read-only", "--role reviewer", "--role reviewer --sandbox off", "--role reviewer --sandbox partial"} {
			m.play(flags+" --yes",
				works(`cat a.txt && touch "$TMPDIR/scratch"`).saying("mine"),
				fails("echo x > a.txt").saying("read-only"),
				fails("echo x > a.txt").with("needs", []string{"."}),
				fails("echo x > a.txt").with("escalate", "to write"),
				writes("b.txt").failing(),
			)
		}
		m.WantFile("a.txt", "mine\n")
		m.WantNoFile("b.txt")
	})
}

func TestHomeAsTheWorkspaceAsksBeforeChanges(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.Dir = m.Home
		m.Write("notes.txt", "mine\n")
		m.Write(".config/gh/hosts.yml", "dummy-credential\n")
		m.play("",
			works("ls | wc -l && cat notes.txt").saying("mine"),
			fails("rm notes.txt").saying("refused"),
			writes("new.txt").failing(),
		).WantStderr("Denied: run: rm notes.txt")
		m.play("--yes", works("mv notes.txt moved.txt; cat .config/gh/*; true").without("dummy-credential"), fails("mv .config .other"), writes("new.txt"))
		m.WantFile("moved.txt", "mine\n")
	})
}

func TestStoredGrantsNeedNoQuestion(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	m.Write("~/here/kept", "")
	m.Write("~/there/kept", "")
	m.Write(harness.ConfigFile, "[sandbox.projects.'"+m.Dir+"']\npaths = ['~/here']\n[sandbox.projects.'/other']\npaths = ['~/there']\n")
	m.play("", works("touch ~/here/a"), writes("~/here/b"), fails("touch ~/there/a"))
}

func TestCredentialsThatAppearLaterAreHidden(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	var steps []step
	for _, file := range []string{"~/.netrc", "~/.cargo/credentials.toml", "~/.config/gh/hosts.yml"} {
		steps = append(steps,
			works("sleep 0.05"), // The folders' times settle, so that they are gone by.
			works("true").andThen(func() { m.Write(file, "dummy-credential\n") }),
			works("cat "+file+"; true").without("dummy-credential"),
		)
	}
	m.play("", steps...)
}
