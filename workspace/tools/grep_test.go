package tools

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func sampleProject(t *testing.T) *project {
	p := newProject(t, map[string]string{
		".gitignore": "dist/\n*.log\n", ".git/config": "needle", ".github/ci.yml": "needle\n", "dist/out.js": "needle\n", "run.log": "needle\n",
		"main.go": "one\nNeedle(\nthree\nfour\nfive\nneedle\nseven\n", "src/a.ts": "\ufeffneedle\r\n", "src/deep/b.tsx": "a needle", "data.bin": "needle\x00",
		"wide.txt": "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00",
	})
	p.must(syscall.Mkfifo(p.path("fifo"), 0o644))
	p.must(os.Symlink(".", p.path("src/loop")))
	return p
}

func TestGrep(t *testing.T) {
	p := sampleProject(t)
	p.gives("grep", args{"pattern": "^needle$"}, ".github/ci.yml:1:needle\nmain.go:6:needle\nsrc/a.ts:1:needle\nwide.txt:1:needle")
	p.gives("grep", args{"pattern": "needle", "path": "src"}, "src/a.ts:1:needle\nsrc/deep/b.tsx:1:a needle")
	p.gives("grep", args{"pattern": "needle", "include": "*.{tsx,go}"}, "main.go:6:needle\nsrc/deep/b.tsx:1:a needle")
	p.gives("grep", args{"pattern": "needle", "path": "src", "glob": "!*.ts"}, "src/deep/b.tsx:1:a needle")
	p.gives("grep", args{"pattern": "needle", "path": "dist"}, "dist/out.js:1:needle")
	p.gives("grep", args{"pattern": "needle", "path": "run.log"}, "run.log:1:needle")
	p.gives("grep", args{"pattern": "NEEDLE", "path": "main.go", "-i": true, "context": 1},
		"main.go-1-one\nmain.go:2:Needle(\nmain.go-3-three\n--\nmain.go-5-five\nmain.go:6:needle\nmain.go-7-seven")
	p.gives("grep", args{"pattern": "three|four", "context": 1}, "main.go-2-Needle(\nmain.go:3:three\nmain.go:4:four\nmain.go-5-five")
	mentions(t, p.use("grep", args{"pattern": "Needle("}).Text, "plain text", "missing closing )", "main.go:2:Needle(")
	mentions(t, p.use("grep", args{"pattern": `one\nNeedle`}).Text, "No matches", "one line")
	mentions(t, p.use("grep", args{"pattern": `one\|five`}).Text, "No matches", `write | for "or"`)
	mentions(t, p.use("grep", args{"pattern": "needle", "glob": "*.go,*.ts"}).Text, "No matches", "*.{js,html}")
	p.refuses("grep", args{"pattern": "x", "path": "*.go"}, `"*.go" as glob`)
	p.refuses("grep", args{"pattern": "x", "path": "nowhere"}, "does not exist")
	p.refuses("grep", args{"pattern": "needle", "path": "data.bin"}, "binary")
	p.refuses("grep", args{"pattern": "x", "glob": "[a"}, "not a valid glob")
}

func TestGlob(t *testing.T) {
	p := sampleProject(t)
	for pattern, want := range map[string]string{
		"*.{ts,tsx}": "src/a.ts\nsrc/deep/b.tsx", "**/*.go": "main.go", "./*.go": "main.go", "src/*": "src/a.ts\nsrc/deep/\nsrc/loop",
		"src/**": "src/a.ts\nsrc/deep/b.tsx\nsrc/loop", "*/": ".github/\nsrc/", "deep": "src/deep/", "dist/*.js": "dist/out.js",
		p.path("src/*.ts"): "src/a.ts", "*/*/*.tsx": "src/deep/b.tsx", "src/a.ts": "src/a.ts", "{src,.github}/*.{ts,yml}": ".github/ci.yml\nsrc/a.ts",
		"*.log": "No files match." + ignoredNote, "test/**/*.go": "No files match." + ignoredNote,
	} {
		p.gives("glob", args{"pattern": pattern}, want)
	}
	p.gives("glob", args{"pattern": "*.tsx", "path": "src"}, "src/deep/b.tsx")
	p.refuses("glob", args{"pattern": "*", "path": "nowhere"}, "does not exist")
}

func TestSearchesAreBoundedAndRepeatable(t *testing.T) {
	p := newProject(t, nil)
	for i := range 600 {
		p.put(fmt.Sprintf("d%02d/f%03d", i/20, i), "hit\nhit\nhit\n")
	}
	first := p.use("grep", args{"pattern": "hit"}).Text
	mentions(t, first, "d00/f000:1:hit\n", "d03/f066:2:hit\n[Matches that are not shown", "\nd03/f066 (1)\nd03/f067 (3)\n", "d05/f115 (3)\n[The search stopped")
	for range 5 {
		p.gives("grep", args{"pattern": "hit"}, first)
	}
	mentions(t, p.use("glob", args{"pattern": "f*"}).Text, "d24/f499\n[100 more of 600")
}

func TestTheFileToolsAreCheapToDescribe(t *testing.T) {
	p := newProject(t, nil)
	size := 0
	for _, tool := range p.files.Tools(p.policy) {
		size += len(fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%q,"parameters":%s}},`, tool.Name, tool.Description, tool.Schema))
	}
	if size > 1700 {
		t.Fatalf("they add %d bytes to each request", size)
	}
}

// BenchmarkGrep searches 50,000 files of Go-like text, or the folder that
// GREP_TREE names, with ripgrep beside it if that is installed.
func BenchmarkGrep(b *testing.B) {
	p := newProject(b, nil)
	tree := os.Getenv("GREP_TREE")
	if tree == "" {
		tree = p.root
		for i := range 50_000 {
			function := fmt.Sprintf("// handle%d passes the request on.\nfunc handle%[1]d(ctx context.Context, id int) error {\n\treturn forward(ctx, id+%[1]d)\n}\n\n", i)
			p.put(fmt.Sprintf("m%d/p%d/f%d.go", i/1000, i/20, i), strings.Repeat(function, 1+i%60))
		}
	}
	for _, c := range [][2]string{
		{"literal", "handle31337"}, {"pattern", `func \w+Missing\(.*\) error`}, {"choice", `XYZZY|PLUGH|FROBOZZ`},
		{"any case", `(?i)xyzzy plugh`}, {"no literal", `\b[G-Z]{12}\d{5}\b`},
	} {
		b.Run(c[0]+"/freegent", func(b *testing.B) {
			measure(b, syscall.RUSAGE_SELF, func() { p.use("grep", args{"pattern": c[1], "path": tree}) })
		})
		if _, err := exec.LookPath("rg"); err == nil {
			b.Run(c[0]+"/ripgrep", func(b *testing.B) {
				measure(b, syscall.RUSAGE_CHILDREN, func() { _, _ = exec.Command("rg", "--no-config", "--hidden", "-n", c[1], tree).Output() })
			})
		}
	}
}

// measure adds processor time, which stays comparable on a busy machine.
func measure(b *testing.B, who int, run func()) {
	var before, after syscall.Rusage
	_ = syscall.Getrusage(who, &before)
	for b.Loop() {
		run()
	}
	_ = syscall.Getrusage(who, &after)
	b.ReportMetric(float64(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano())/1e6/float64(b.N), "cpu-ms/op")
}
