//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"freegent/cmd/internal/harness"
)

// markdown returns a reply of about that size, whose last code block declares last.
func markdown(size int, last string) string {
	const section = "### Queue %[1]d\n\nWorker %[1]d takes **one job** at a time from `pending`, and gives it back *unchanged* if the\n" +
		"deadline passes. A job that fails twice is set aside for a person to look at.\n\n" +
		"1. It waits at most %[1]d seconds.\n2. It never holds the lock while it works.\n\n" +
		"```go\nfunc %[2]s(jobs []Job) error {\n    for _, job := range jobs {\n        if job.Age() > %[1]d {\n" +
		"            return fmt.Errorf(\"job %%s is stale\", job.ID)\n        }\n    }\n    return nil\n}\n```\n\n"
	var text strings.Builder
	for n := 1; text.Len() < size; n++ {
		fmt.Fprintf(&text, section, n, fmt.Sprint("drain", n))
	}
	return text.String() + fmt.Sprintf(section, 0, last)
}

func fileName(n int) string { return fmt.Sprintf("part%d/note%d.txt", n/100, n) }

// makeRepository fills a folder with distinct files and commits them, or takes it back to that commit.
func makeRepository(t harness.T, folder string, files int) {
	if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
		git(t, folder, "reset --hard", "clean -fdx")
		return
	}
	for n := range files {
		writeFile(t, filepath.Join(folder, fileName(n)), strings.Repeat(fmt.Sprintf("this is note %d\n", n), 20))
	}
	commit(t, folder)
	if files > 1000 {
		// Else the first agent to sync a file would wait for all of these.
		syscall.Sync()
	}
}

func writeFile(t harness.T, path, content string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

// commit puts the files in one pack, as a clone has them.
func commit(t harness.T, folder string) {
	git(t, folder, "init", "-c core.bigFileThreshold=1 -c pack.compression=1 add .",
		"-c user.name=Bench -c user.email=bench@example.invalid -c maintenance.auto=false commit -qm Start")
}

func git(t harness.T, folder string, commands ...string) {
	for _, command := range commands {
		cmd := exec.Command("git", strings.Fields(command)...)
		cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", command, err, output)
		}
	}
}
