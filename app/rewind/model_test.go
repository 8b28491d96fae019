package rewind

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var sequences = flag.Int("rewind.sequences", 60, "random sequences to check against the model")

// mark is a state to come back to, and what has happened since that is not the turns' to take back.
type mark struct {
	state state
	// byHand holds the paths that the user has changed since.
	byHand map[string]bool
	// uncaptured is set once a command has touched an ignored folder.
	uncaptured bool
}

type model struct {
	*fixture
	random       *rand.Rand
	turns, redos []*mark
	// written holds the contents that the user wrote and no turn has touched since.
	written map[string]string
	serial  int
	log     []string
}

func TestRandomSequencesLoseNothing(t *testing.T) {
	for seed := range *sequences {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &model{fixture: newFixture(t, seed%2 == 0), random: rand.New(rand.NewPCG(3, uint64(seed))), written: map[string]string{}}
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(m.log, "\n"))
				}
			}()
			for range 8 {
				m.mutate()
			}
			for i := 0; i < 12 && !t.Failed(); i++ {
				m.step()
			}
		}) {
			break
		}
	}
}

func (m *model) note(format string, args ...any) { m.log = append(m.log, fmt.Sprintf(format, args...)) }

func (m *model) step() {
	switch roll := m.random.IntN(20); {
	case roll < 3:
		m.editByHand()
	case roll < 9 && len(m.turns) > 0:
		m.rewindSome()
	case roll < 12 && len(m.redos) > 0:
		m.redoOne()
	case roll == 12 && len(m.turns) > 0:
		m.note("restart")
		m.restart()
	default:
		m.note("turn")
		m.turns, m.redos = append(m.turns, &mark{state: m.state(), byHand: map[string]bool{}}), nil
		m.turn(func() {
			for range 1 + m.random.IntN(3) {
				if m.command(); m.random.IntN(6) == 0 {
					m.editByHand()
				}
			}
		})
	}
}

func (m *model) command() {
	m.note(" command")
	before := m.state()
	m.call(func() {
		for range 1 + m.random.IntN(4) {
			m.mutate()
		}
	})
	for _, path := range before.differences(m.state()) {
		delete(m.written, path)
		if slices.Contains(strings.Split(path, "/"), "out") && strings.Contains(before[".gitignore"]+m.state()[".gitignore"], "out/") {
			for _, turn := range m.turns {
				turn.uncaptured = true
			}
		}
	}
}

func (m *model) editByHand() {
	m.note(" by hand")
	before := m.state()
	m.mutate()
	after := m.state()
	for _, path := range before.differences(after) {
		for _, mark := range slices.Concat(m.turns, m.redos) {
			mark.byHand[path] = true
		}
		if delete(m.written, path); strings.HasSuffix(after[path], fmt.Sprintf(" text %d\n", m.serial)) {
			m.written[path] = fmt.Sprintf("text %d\n", m.serial)
		}
	}
}

func (m *model) rewindSome() {
	count, force, before := 1+m.random.IntN(len(m.turns))/2, m.random.IntN(5) == 0, m.state()
	outcome, err := m.Rewind(m.t.Context(), count, Options{Force: force})
	m.note("rewind %d, force %v: %v", count, force, outcome)
	check(m.t, err)
	if force {
		clear(m.written)
	}
	m.compare(m.turns[len(m.turns)-count], outcome)
	if m.random.IntN(3) == 0 {
		m.note("redo at once")
		m.redo()
		m.want(before)
		return
	}
	m.redos = append(m.redos, &mark{state: before, byHand: map[string]bool{}})
	m.turns = m.turns[:len(m.turns)-count]
}

func (m *model) redoOne() {
	outcome, err := m.Redo(m.t.Context(), Options{})
	m.note("redo: %v", outcome)
	check(m.t, err)
	target := m.redos[len(m.redos)-1]
	m.compare(target, outcome)
	// What a hand edit kept from being redone is out of step with the marks before too.
	if m.redos = m.redos[:len(m.redos)-1]; len(m.redos) > 0 {
		maps.Copy(m.redos[len(m.redos)-1].byHand, target.byHand)
	}
	for len(m.turns) < len(turnStarts(m.journal.Branch())) {
		m.turns = append(m.turns, &mark{uncaptured: true}) // only checked for what it must keep
	}
	for _, turn := range m.turns {
		if turn.byHand == nil {
			turn.byHand = map[string]bool{}
		}
	}
}

// compare wants everything back that the user has not been near, and all that they wrote kept.
func (m *model) compare(target *mark, outcome Outcome) {
	now := m.state()
	for path, text := range m.written {
		if !strings.HasSuffix(now[path], " "+text) {
			m.t.Errorf("the user's %q is now %q, want %q", path, now[path], text)
		}
	}
	if target.uncaptured {
		return
	}
	for _, path := range target.state.differences(now) {
		near := func(other string) bool {
			return strings.HasPrefix(other+"/", path+"/") || strings.HasPrefix(path, other+"/")
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(target.byHand)), near) {
			m.t.Errorf("%q is %q, want %q", path, now[path], target.state[path])
		}
	}
	if len(target.byHand) == 0 && outcome.Unrestored() != "" {
		m.t.Errorf("nobody else was at work, and yet: %v", outcome)
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// somePath leads through real folders only, and exists about half of the time.
func (m *model) somePath() string {
	now := m.state()
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(path string) bool { return path == ".gitignore" })
	if len(paths) > 0 && m.random.IntN(2) == 0 {
		return pick(m.random, paths...)
	}
	folders := append(slices.DeleteFunc(paths, func(path string) bool { return now[path][0] != 'd' }), "")
	return filepath.Join(pick(m.random, folders...), pick(m.random, "a", "b", "a.b", "out", "x.log", ".env", "%7", "new\nline", "é \"q\"", "-\\", ".gitmodules"))
}

// mutate does one random thing. Many fail, as commands do.
func (m *model) mutate() {
	m.serial++
	relative, other := m.somePath(), m.somePath()
	path, operation := filepath.Join(m.root, relative), pick(m.random, "write", "write", "write", "replace", "mkdir", "mkdir", "remove", "rename", "chmod", "link", "ignore")
	m.note("  %s %q %q %d", operation, relative, other, m.serial)
	info, err := os.Lstat(path)
	isLink := err == nil && info.Mode()&os.ModeSymlink != 0
	if operation == "replace" || operation == "remove" || operation == "link" || isLink && operation != "rename" {
		_ = os.RemoveAll(path)
	}
	switch operation {
	case "write", "replace":
		_ = os.WriteFile(path, fmt.Appendf(nil, "text %d\n", m.serial), 0o644)
	case "mkdir":
		if err == nil && !info.IsDir() {
			_ = os.Remove(path)
		}
		_ = os.Mkdir(path, 0o755)
	case "rename":
		_ = os.Rename(path, filepath.Join(m.root, other))
	case "chmod":
		_ = os.Chmod(path, pick[os.FileMode](m.random, 0o700, 0o755, 0o750, 0o777))
	case "link":
		_ = os.Symlink(pick(m.random, other, "..", "nowhere"), path)
	case "ignore":
		_ = os.WriteFile(filepath.Join(m.root, ".gitignore"), []byte(pick(m.random, "", "*.log\n!*.log/\n", ".env\n!.env/\n", "out/\n")), 0o644)
	}
}
