package roles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxSkillDepth allows skills/GROUP/NAME/SKILL.md, as collections are laid out.
	maxSkillDepth       = 2
	maxSkillDescription = 1024
	// maxCatalogue bounds the descriptions that each request carries.
	maxCatalogue  = 8000
	maxSkillFiles = 50
)

// Skill is a folder of instructions in the Agent Skills format.
type Skill struct {
	Name, Description string
	// Origin is the path of its SKILL.md.
	Origin string

	from   source
	folder string
	body   string
	// manual skills are for the user to name, and the model is not told of them.
	manual bool
}

// Skills holds what LoadSkills found.
type Skills struct {
	List     []Skill
	Problems []Problem
}

// LoadSkills reads skills/ in the user's configuration folder, then
// .agents/skills/ and skills/ in the workspace. A later one of a name wins.
func LoadSkills(workspace, configFolder string) *Skills {
	skills := new(Skills)
	for _, from := range sources(workspace, configFolder) {
		if from.repository {
			skills.search(from, ".agents/skills", maxSkillDepth)
		}
		skills.search(from, "skills", maxSkillDepth)
	}
	return skills
}

func (s *Skills) search(from source, parent string, depth int) {
	entries, _ := from.list(parent)
	for _, entry := range entries {
		folder := filepath.Join(parent, entry.Name())
		if entry.Name()[0] == '.' || entry.Type().IsRegular() {
			continue
		}
		path, exists := from.find(folder, "SKILL.md")
		if !exists {
			if depth > 1 && entry.IsDir() {
				s.search(from, folder, depth-1)
			}
			continue
		}
		skill, err := readSkill(from, path)
		if err != nil {
			s.Problems = append(s.Problems, problemOf(entry.Name(), from.origin(path), err))
		} else if i := s.index(skill.Name); i >= 0 {
			s.List[i] = skill
		} else {
			s.List = append(s.List, skill)
		}
	}
}

func readSkill(from source, path string) (Skill, error) {
	text, err := from.read(path)
	if err != nil {
		return Skill{}, err
	}
	doc, err := parseDocument(text)
	if err != nil {
		return Skill{}, err
	}
	skill := Skill{Name: doc.field("name").text(), Description: doc.field("description").text(),
		Origin: from.origin(path), from: from, folder: filepath.Dir(path), body: doc.body}
	if skill.Name == "" {
		skill.Name = filepath.Base(skill.folder)
	}
	if skill.Description == "" {
		skill.Description, _, _ = strings.Cut(strings.TrimLeft(doc.body, "# "), "\n")
	}
	if skill.Description == "" {
		return Skill{}, faultAt(1, "a skill needs a description, by which the model knows when to use it")
	}
	if letters := []rune(skill.Description); len(letters) > maxSkillDescription {
		skill.Description = string(letters[:maxSkillDescription]) + "..."
	}
	skill.manual, err = doc.field("disablemodelinvocation").flag()
	return skill, err
}

func (s *Skills) index(name string) int {
	return slices.IndexFunc(s.List, func(skill Skill) bool { return sameName(skill.Name, name) })
}

// Catalogue tells the model which skills there are, a line each. It is empty if
// there are none. Where they are many, it shortens the descriptions evenly.
func (s *Skills) Catalogue() string {
	offered := slices.DeleteFunc(slices.Clone(s.List), func(skill Skill) bool { return skill.manual })
	for width := maxSkillDescription + len("..."); ; width = width * 3 / 4 {
		var lines []string
		for _, skill := range offered {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %.*s", skill.Name, width, skill.Description), ": "))
		}
		if text := strings.Join(lines, "\n"); len(text) <= maxCatalogue {
			return text
		} else if width == 0 {
			return text[:strings.LastIndexByte(text[:maxCatalogue], '\n')+1] + "(and more)"
		}
	}
}

// Open returns a skill's instructions with a list of its other files or, if
// file is not empty, that file's text. Its errors are meant for the model.
// The user's skills lie where the file tools can't read, so files come this way.
func (s *Skills) Open(name, file string) (string, error) {
	i := s.index(name)
	if i < 0 {
		return "", fmt.Errorf("there is no skill %q. These are the skills:\n%s", name, s.Catalogue())
	}
	skill := s.List[i]
	folder := filepath.Join(skill.from.folder, skill.folder)
	if file != "" {
		return skill.readFile(strings.TrimPrefix(file, folder+"/"))
	}
	files := skill.files()
	if len(files) == 0 {
		return skill.body, nil
	}
	return fmt.Sprintf("%s\n\nThe skill's files are in %s. To read one, give it as file:\n%s",
		skill.body, skill.from.origin(skill.folder), strings.Join(files, "\n")), nil
}

func (s Skill) readFile(file string) (string, error) {
	if !filepath.IsLocal(file) {
		return "", fmt.Errorf("%s is not in the skill's folder. Give a path from its list of files", file)
	}
	from, path := s.from, filepath.Join(s.folder, file)
	if !from.repository { // a link in the user's skill may not lead to the keys beside it
		from, path = source{folder: filepath.Join(from.folder, s.folder), repository: true}, file
	}
	text, err := from.read(path)
	if err == nil && strings.Contains(text, "\x00") {
		err = errors.New("not a text file")
	}
	if err != nil {
		return "", problemOf(s.Name, file, err)
	}
	return text, nil
}

func (s Skill) files() []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(filepath.Join(s.from.folder, s.folder)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case len(files) == maxSkillFiles:
			return fs.SkipAll
		case err != nil || path == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || isDependencyFolder(entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && entry.Name()[0] != '.' && !strings.EqualFold(path, "SKILL.md"):
			files = append(files, path)
		}
		return nil
	})
	return files
}
