package snapshot

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var benchFiles = flag.Int("snapshot.files", 50_000, "size of the benchmarks' project")

// realProject copies source files of Go and its module cache, a hundred to a
// folder. Once they run out it goes round again, with a first line that differs.
func realProject(b *testing.B, count int) (root string, paths []string) {
	places, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE").Output()
	check(b, err)
	var sources []string
	for place := range strings.Lines(string(places)) {
		_ = filepath.WalkDir(strings.TrimSpace(place)+"/", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".go") && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil && info.Size() < 32<<10 {
					sources = append(sources, path)
				}
			}
			return nil
		})
	}
	root, size := b.TempDir(), 0
	for i := range count {
		source := sources[i%len(sources)]
		data, err := os.ReadFile(source)
		check(b, err)
		paths = append(paths, fmt.Sprintf("%s/p%d/q%d/%d_%s", root, i/2000, i/100, i, filepath.Base(source)))
		write(b, paths[i], fmt.Sprintf("// %d\n%s", i/len(sources), data))
		size += len(data)
	}
	b.Logf("%d files, %d MiB", count, size>>20)
	return root, paths
}

// lstatWalk is the least that any checkpoint without a watcher must do.
func lstatWalk(group *errgroup.Group, dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := dir + "/" + entry.Name()
		if _, err := os.Lstat(path); err != nil {
			return err
		}
		if below := func() error { return lstatWalk(group, path) }; entry.IsDir() && !group.TryGo(below) {
			if err := below(); err != nil {
				return err
			}
		}
	}
	return err
}

// runTimed also reports processor time, which other work on the machine disturbs less.
func runTimed(b *testing.B, name string, run func(*testing.B)) {
	used := func() (total int64) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			check(b, syscall.Getrusage(who, &usage))
			total += usage.Utime.Nano() + usage.Stime.Nano()
		}
		return total
	}
	b.Run(name, func(b *testing.B) {
		before := used()
		run(b)
		b.ReportMetric(float64(used()-before)/1e6/float64(b.N), "cpu-ms/op")
	})
}

func BenchmarkLargeProject(b *testing.B) {
	root, paths := realProject(b, *benchFiles)
	edits := 0
	edit := func(b *testing.B, files int) {
		b.StopTimer()
		defer b.StartTimer()
		for range files {
			edits++
			file, err := os.OpenFile(paths[edits*997%len(paths)], os.O_WRONLY|os.O_APPEND, 0)
			check(b, err)
			fmt.Fprintln(file, "//", edits)
			file.Close()
		}
	}
	runTimed(b, "first", func(b *testing.B) {
		for b.Loop() {
			s := openStore(b, root, false)
			checkpoint(b, s, Thorough)
			b.StopTimer()
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc>>20), "live-MiB")
			b.ReportMetric(float64(memory.HeapSys>>20), "peak-heap-MiB")
			b.ReportMetric(float64(s.Size()>>20), "store-MiB")
			s.scanner.root = nil
			b.StartTimer()
		}
	})
	runTimed(b, "git-add", func(b *testing.B) {
		for b.Loop() {
			git := exec.Command("sh", "-ec", "git init -q; git add -A; git write-tree")
			git.Dir, git.Env = root, []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + b.TempDir(), "GIT_WORK_TREE=" + root}
			if git.Run() != nil {
				b.Skip("git is not installed")
			}
		}
	})
	runTimed(b, "bare-lstat-walk", func(b *testing.B) {
		for b.Loop() {
			var group errgroup.Group
			group.SetLimit(2 * runtime.GOMAXPROCS(0))
			group.Go(func() error { return lstatWalk(&group, root) })
			check(b, group.Wait())
		}
	})
	s := openStore(b, root, false)
	checkpoint(b, s, Thorough)
	runTimed(b, "new-process", func(b *testing.B) {
		for b.Loop() {
			fresh := Open(s.folder, root, DefaultLimits())
			checkpoint(b, fresh, Thorough)
			fresh.Close()
		}
	})
	for _, name := range []string{"one-change-walking", "one-change-watching"} {
		runTimed(b, name, func(b *testing.B) {
			for b.Loop() {
				edit(b, 1)
				checkpoint(b, s, After)
			}
		})
		s.limits.WatchFrom = 0
		checkpoint(b, s, Thorough)
	}
	b.Run("rewind-ten-files", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			change := Change{From: checkpoint(b, s, Before)}
			edit(b, 10)
			b.StopTimer()
			change.To = checkpoint(b, s, After)
			b.StartTimer()
			plan, err := s.Plan(Undo([]Change{change}), nil)
			check(b, err)
			change, err = plan.Save()
			check(b, err)
			if report, err := s.Apply(change); err != nil || len(report.Restored) != 10 {
				b.Fatal(report, err)
			}
		}
	})
}

func BenchmarkUnchangedSmallProject(b *testing.B) {
	root, _ := realProject(b, 20)
	s := openStore(b, root, false)
	time.Sleep(50 * time.Millisecond) // until no stamp is racy
	checkpoint(b, s, Thorough)
	for b.Loop() {
		checkpoint(b, s, Before)
	}
}

func BenchmarkCopy(b *testing.B) {
	root, _ := realProject(b, 5000)
	s := openStore(b, root, true)
	checkpoint(b, s, Thorough)
	for b.Loop() {
		_, err := s.Copy(b.Context(), b.TempDir())
		check(b, err)
	}
}
