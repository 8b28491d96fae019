// Command dist builds the release packages: an archive for each target, a .deb
// for each Linux one, and their checksums. It runs in the repository's root.
// The same commit and the same Go give the same bytes.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"freegent/app/protocol"
)

const allTargets = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"

func main() {
	r := release{}
	flag.StringVar(&r.goTool, "go", "go", "the go command")
	flag.StringVar(&r.commit, "commit", "", "what --version names")
	flag.StringVar(&r.maintainer, "maintainer", "freegent", "the .deb's Maintainer field")
	out := flag.String("out", "dist", "the folder to write to")
	targets := flag.String("targets", allTargets, "the systems to build for")
	seconds := flag.Int64("time", 0, "the time of every file, in Unix seconds")
	flag.Parse()
	r.source, r.time = ".", time.Unix(*seconds, 0)
	if err := r.write(*out, strings.Fields(*targets), r.compile); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

type release struct {
	source, goTool, commit, maintainer string
	time                               time.Time
}

// compile leaves out all that differs between machines: paths, git's state, and the user's Go settings.
func (r release) compile(target, to string) error {
	system, architecture, _ := strings.Cut(target, "/")
	build := exec.Command(r.goTool, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.commit="+r.commit, "-o", to, "./cmd/freegent")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly")
	build.Dir, build.Stderr = r.source, os.Stderr
	return build.Run()
}

func (r release) write(out string, targets []string, compile func(target, to string) error) error {
	for _, target := range targets {
		if !slices.Contains(strings.Fields(allTargets), target) {
			return fmt.Errorf("there is no target %q: choose from %s (Windows runs the Linux one, in WSL)", target, allTargets)
		}
	}
	scratch, err := os.MkdirTemp("", "freegent-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	binary := func(target string) string { return filepath.Join(scratch, strings.ReplaceAll(target, "/", "-")) }
	// This machine's own prints the completions and the man page.
	host := runtime.GOOS + "/" + runtime.GOARCH
	for _, target := range slices.Compact(slices.Sorted(slices.Values(append([]string{host}, targets...)))) {
		if err := compile(target, binary(target)); err != nil {
			return fmt.Errorf("building for %s: %w", target, err)
		}
	}
	shared, err := r.sharedFiles(binary(host))
	if err != nil {
		return err
	}

	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	sums := map[string][sha256.Size]byte{}
	for _, target := range targets {
		program, err := os.ReadFile(binary(target))
		if err != nil {
			return err
		}
		packages, err := r.packages(target, append([]file{{"freegent", "bin/freegent", program}}, shared...))
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			if err := os.WriteFile(filepath.Join(out, name), packages[name], 0o644); err != nil {
				return err
			}
			sums[name] = sha256.Sum256(packages[name])
			fmt.Println(filepath.Join(out, name))
		}
	}
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		list = fmt.Appendf(list, "%x  %s\n", sums[name], name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), list, 0o644)
}

// file has a path in the archive, and one under /usr in the .deb.
type file struct {
	archived, installed string
	data                []byte
}

func (r release) sharedFiles(program string) (files []file, _ error) {
	for _, printed := range [][3]string{
		{"docs --man", "freegent.1", "share/man/man1/freegent.1"},
		{"completion bash", "completions/freegent.bash", "share/bash-completion/completions/freegent"},
		{"completion zsh", "completions/_freegent", "share/zsh/vendor-completions/_freegent"},
		{"completion fish", "completions/freegent.fish", "share/fish/vendor_completions.d/freegent.fish"},
	} {
		data, err := exec.Command(program, strings.Fields(printed[0])...).Output()
		if err != nil {
			return nil, fmt.Errorf("freegent %s: %w", printed[0], err)
		}
		files = append(files, file{printed[1], printed[2], data})
	}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs/*.md", "docs/*.png"} {
		names, _ := fs.Glob(os.DirFS(r.source), pattern) // The patterns are well-formed.
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(r.source, name))
			if err != nil {
				return nil, err
			}
			files = append(files, file{name, "share/doc/freegent/" + name, data})
		}
	}
	return files, nil
}

// packages returns a target's, by their file names.
func (r release) packages(target string, files []file) (_ map[string][]byte, err error) {
	system, architecture, _ := strings.Cut(target, "/")
	name := fmt.Sprintf("freegent_%s_%s_%s", protocol.Release, system, architecture)
	members := map[string][]byte{}
	for _, f := range files {
		members[name+"/"+f.archived] = f.data
	}
	packages := map[string][]byte{}
	if packages[name+".tar.gz"], err = r.tarball(members, name+"/freegent"); err != nil || system != "linux" {
		return packages, err
	}
	packages[fmt.Sprintf("freegent_%s_%s.deb", protocol.Release, architecture)], err = r.deb(architecture, files)
	return packages, err
}
