package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

const host = runtime.GOOS + "/" + runtime.GOARCH

func need(t *testing.T, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

// mainJob has an installed program change a file, prove it with a command, and take it all back.
func mainJob(t *testing.T, p *harness.Project, program string) {
	t.Helper()
	p.Model.Add(Call("write", Args{"path": "hello.sh", "content": "echo hello > out\n"}), Call("shell", Args{"command": "sh hello.sh"}), Text("It greets."))
	run := func(args ...string) harness.Result {
		return harness.StartProcess(t, p.Command(p.Path(program), append(args, "--log-file", p.LogFile)...)).Wait().WantExit(0)
	}
	run(append([]string{"agent", "-m", "write a greeting"}, p.Flags...)...).WantStdout("It greets.")
	p.WantFile("out", "hello\n")
	run("sessions", "rewind")
	p.WantNoFile("out")
	p.WantNoFile("hello.sh")
	run("docs", "install").WantStdout("WSL")
}

func TestThePackagesRunTheMainJob(t *testing.T) {
	out := t.TempDir()
	r := release{source: "../..", maintainer: "freegent", time: time.Unix(1_700_000_000, 0)}
	// Cross-compiling takes minutes, so this packages the binary under test.
	if err := r.write(out, []string{host}, func(_, to string) error { return os.Symlink(harness.Binary(t), to) }); err != nil {
		t.Fatal(err)
	}
	name := "freegent_" + protocol.Release + "_" + runtime.GOOS + "_" + runtime.GOARCH

	t.Run("checksums", func(t *testing.T) {
		files := harness.New(t).Files(out)
		for name, data := range files {
			if line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(data)), name); name != "SHA256SUMS" && !strings.Contains(files["SHA256SUMS"], line) {
				t.Errorf("SHA256SUMS lacks %s", line)
			}
		}
	})
	t.Run("archive", func(t *testing.T) {
		need(t, "tar")
		p := harness.New(t)
		p.Sh("tar -C ~ -xzf " + filepath.Join(out, name+".tar.gz"))
		mainJob(t, p, "~/"+name+"/freegent")
		for file, text := range map[string]string{"freegent.1": "freegent doctor", "completions/_freegent": "#compdef freegent", "docs/install.md": "WSL"} {
			if !strings.Contains(p.Read("~/"+name+"/"+file), text) {
				t.Errorf("%s lacks %q", file, text)
			}
		}
	})
	t.Run("deb", func(t *testing.T) {
		need(t, "dpkg-deb", "md5sum")
		p := harness.New(t)
		deb := filepath.Join(out, "freegent_"+protocol.Release+"_"+runtime.GOARCH+".deb")
		p.Sh("cd; dpkg-deb -R " + deb + " root; cd root; md5sum -c DEBIAN/md5sums")
		if got := p.Sh("dpkg-deb -f " + deb + " Architecture"); got != runtime.GOARCH+"\n" {
			t.Errorf("its architecture is %q", got)
		}
		mainJob(t, p, "~/root/usr/bin/freegent")
	})
}

func TestTheSameFilesGiveTheSameBytes(t *testing.T) {
	r := release{time: time.Unix(1_700_000_000, 0)}
	files := []file{{"freegent", "bin/freegent", []byte("odd")}, {"a/b", "share/a/b", nil}, {"freegent.1", "share/man/man1/freegent.1", []byte("man")}}
	first, err := r.packages("linux/arm64", files)
	if err != nil || len(first) != 2 {
		t.Fatalf("%d packages, %v", len(first), err)
	}
	for range 5 {
		if again, _ := r.packages("linux/arm64", files); fmt.Sprint(again) != fmt.Sprint(first) {
			t.Fatal("two runs differ")
		}
	}
}
