package roles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxInstructions bounds what the files on one path add to a prompt.
const maxInstructions = 64 << 10

// Instruction is a folder's AGENTS.md.
type Instruction struct {
	// Origin is the file's path from the workspace, or the whole path of the user's own.
	Origin string
	Text   string
}

// Instructions returns what joins the prompt from the start: the user's own
// AGENTS.md, then each folder's from the repository's root down to the workspace.
func Instructions(workspace, configFolder string) ([]Instruction, []Problem) {
	found := instructionSearch{workspace: workspace}
	if configFolder != "" {
		found.look(source{folder: configFolder}, ".")
	}
	root := repositoryRoot(workspace)
	found.descend(root, filepath.Dir(root), workspace)
	return found.withinLimit()
}

// InstructionsFor returns those of the workspace's subfolders that lead to a
// file or folder, outermost first. The caller knows which it has sent before.
func InstructionsFor(workspace, path string) ([]Instruction, []Problem) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(workspace, path)
	}
	inside, err := filepath.Rel(workspace, path)
	if err != nil || !filepath.IsLocal(inside) || inside == "." {
		return nil, nil
	}
	// A dependency's instructions are for those who work on it.
	parts := strings.Split(inside, "/")
	if at := slices.IndexFunc(parts, isDependencyFolder); at >= 0 {
		parts = parts[:at]
	}
	found := instructionSearch{workspace: workspace}
	found.descend(repositoryRoot(workspace), workspace, filepath.Join(workspace, filepath.Join(parts...)))
	return found.withinLimit()
}

func isDependencyFolder(name string) bool {
	return slices.Contains([]string{"node_modules", "vendor", "site-packages", ".git"}, name)
}

// InstructionsText is how instructions are put to the model.
func InstructionsText(instructions []Instruction) string {
	var parts []string
	for _, instruction := range instructions {
		parts = append(parts, "Instructions from "+instruction.Origin+":\n"+instruction.Text)
	}
	return strings.Join(parts, "\n\n")
}

// repositoryRoot is the workspace itself where no repository holds it.
func repositoryRoot(workspace string) string {
	for folder := workspace; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return workspace
}

type instructionSearch struct {
	workspace string
	found     []Instruction
	problems  []Problem
}

// descend looks in each folder below above, down to and with folder.
func (s *instructionSearch) descend(root, above, folder string) {
	if parent := filepath.Dir(folder); folder != above && parent != folder {
		s.descend(root, above, parent)
		inside, _ := filepath.Rel(root, folder)
		s.look(source{folder: root, repository: true}, inside)
	}
}

func (s *instructionSearch) look(from source, folder string) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		path, exists := from.find(folder, name)
		if !exists {
			continue
		}
		origin := filepath.Join(from.folder, path)
		if from.repository {
			origin, _ = filepath.Rel(s.workspace, origin)
		}
		if text, err := from.read(path); err != nil {
			s.problems = append(s.problems, problemOf(name, origin, err))
		} else if text = strings.TrimSpace(text); text != "" {
			s.found = append(s.found, Instruction{origin, text})
			return
		}
	}
}

// withinLimit gives the room to the innermost files, and sends the model to read the rest.
func (s *instructionSearch) withinLimit() ([]Instruction, []Problem) {
	room := maxInstructions
	for i, instruction := range slices.Backward(s.found) {
		text := instruction.Text
		if len(text) > room {
			text = text[:strings.LastIndexByte(text[:room], '\n')+1]
			s.found[i].Text = text + "[The rest is left out for its length. Read the file for it.]"
			s.problems = append(s.problems, Problem{Name: filepath.Base(instruction.Origin), Origin: instruction.Origin,
				Line: strings.Count(text, "\n") + 1, Cause: "left out of the prompt from here on, as instructions may take up 64 KB in all"})
		}
		room -= len(text)
	}
	return s.found, s.problems
}
