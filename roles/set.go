// Package roles loads the files that shape how the agent works: roles,
// workflows, skills and a project's instructions.
//
// Nothing is cached but the built-in files, so a saved file takes effect at the
// next load. A broken file becomes a Problem, and the others still load.
package roles

import (
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

const (
	// Default names the role of a session that has not chosen one.
	Default = "director"
	// BuiltIn is the Origin of what comes with the program.
	BuiltIn = "built-in"
)

// Set holds a workspace's roles and workflows, the built-in ones first.
type Set struct {
	Roles     []Role
	Workflows []Workflow
	Problems  []Problem
}

//go:embed builtin
var builtinFiles embed.FS

var builtin = sync.OnceValue(func() *Set {
	set := new(Set)
	for _, name := range []string{Default + ".md", "coder.md", "researcher.md", "reviewer.md", "planner.md", "build.toml"} {
		text, err := builtinFiles.ReadFile("builtin/" + name)
		if err == nil {
			err = set.add(name, string(text), BuiltIn, false)
		}
		if err != nil {
			panic(fmt.Sprintf("built-in %s: %v", name, err))
		}
	}
	return set
})

// Load reads roles/ in the user's configuration folder and in the workspace,
// either of which may be empty.
func Load(workspace, configFolder string) *Set {
	set := &Set{Roles: slices.Clone(builtin().Roles), Workflows: slices.Clone(builtin().Workflows)}
	for _, from := range sources(workspace, configFolder) {
		entries, err := from.list("roles")
		if err != nil {
			set.Problems = append(set.Problems, problemOf("roles", from.origin("roles"), err))
		}
		// Workflows name roles, and so come second.
		set.load(from, entries, ".md")
		set.load(from, entries, ".toml")
	}
	return set
}

func (s *Set) load(from source, entries []fs.DirEntry, kind string) {
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name[0] == '.' || !strings.EqualFold(filepath.Ext(name), kind) || strings.EqualFold(name, "README.md") {
			continue
		}
		path := filepath.Join("roles", name)
		text, err := from.read(path)
		if err == nil {
			err = s.add(name, text, from.origin(path), from.repository)
		}
		if err != nil {
			s.Problems = append(s.Problems, problemOf(stem(name), from.origin(path), err))
		}
	}
}

func (s *Set) add(file, text, origin string, repository bool) error {
	if strings.EqualFold(filepath.Ext(file), ".toml") {
		flow, err := parseWorkflow(stem(file), text, s)
		if err != nil {
			return err
		}
		flow.Origin, flow.Repository = origin, repository
		return s.addWorkflow(flow)
	}
	role, err := parseRole(stem(file), text)
	if err != nil {
		return err
	}
	role.Origin, role.Repository = origin, repository
	return s.addRole(role)
}

func (s *Set) addRole(role Role) error {
	i := s.roleIndex(role.Name)
	if i >= 0 && sameFolder(s.Roles[i].Origin, role.Origin) {
		return nameTaken(role.Name, s.Roles[i].Origin)
	}
	if flow := s.workflowIndex(role.Name); flow >= 0 {
		// --role takes either kind, so the two can't share a name.
		s.Workflows = slices.Delete(s.Workflows, flow, flow+1)
	}
	switch {
	case i < 0:
		s.Roles = append(s.Roles, role)
	case role.Repository:
		s.Roles[i] = role.within(s.Roles[i])
	default:
		s.Roles[i] = role
	}
	return nil
}

func (s *Set) addWorkflow(flow Workflow) error {
	if role, taken := s.Role(flow.Name); taken {
		return nameTaken(flow.Name, role.Origin)
	}
	switch i := s.workflowIndex(flow.Name); {
	case i < 0:
		s.Workflows = append(s.Workflows, flow)
	case sameFolder(s.Workflows[i].Origin, flow.Origin):
		return nameTaken(flow.Name, s.Workflows[i].Origin)
	default:
		s.Workflows[i] = flow
	}
	return nil
}

// Role finds a role by its name, in any letter case.
func (s *Set) Role(name string) (Role, bool) {
	if i := s.roleIndex(name); i >= 0 {
		return s.Roles[i], true
	}
	return Role{}, false
}

// Workflow finds a workflow by its name, in any letter case.
func (s *Set) Workflow(name string) (Workflow, bool) {
	if i := s.workflowIndex(name); i >= 0 {
		return s.Workflows[i], true
	}
	return Workflow{}, false
}

// Problem finds out why a file of that name did not load.
func (s *Set) Problem(name string) (Problem, bool) {
	if i := slices.IndexFunc(s.Problems, func(p Problem) bool { return sameName(p.Name, name) }); i >= 0 {
		return s.Problems[i], true
	}
	return Problem{}, false
}

func (s *Set) roleIndex(name string) int {
	return slices.IndexFunc(s.Roles, func(r Role) bool { return sameName(r.Name, name) })
}

func (s *Set) workflowIndex(name string) int {
	return slices.IndexFunc(s.Workflows, func(w Workflow) bool { return sameName(w.Name, name) })
}

func nameTaken(name, origin string) error {
	return fmt.Errorf("the name %q is taken (%s)", name, origin)
}

func sameFolder(a, b string) bool { return filepath.Dir(a) == filepath.Dir(b) }

// sameName ignores letter case, and the form of accents, which macOS changes in file names.
func sameName(a, b string) bool {
	return strings.EqualFold(norm.NFC.String(strings.TrimSpace(a)), norm.NFC.String(strings.TrimSpace(b)))
}

// stem is a file's name without its extension, or the two of NAME.agent.md.
func stem(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, filepath.Ext(file)), ".agent")
}
