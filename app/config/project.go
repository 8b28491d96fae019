package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// RepositoryFile is a file that came with the repository, and that takes
// effect only once the user has trusted its content.
type RepositoryFile struct {
	Path string
	// Shown is what the user is asked to trust: a configuration's whole text,
	// or the key variables that a .env sets, without their values.
	Shown string

	text string
}

// Untrusted lists the repository's files that wait for trust. A .env is among
// them only if git tracks it and it sets one of keyVariables.
func (c *Config) Untrusted(keyVariables []string) []RepositoryFile {
	now := c.current.Load()
	var files []RepositoryFile
	if now.project != nil && len(now.project.values) > 0 && !now.projectTrusted {
		files = append(files, RepositoryFile{now.project.file, now.project.text, now.project.text})
	}
	dotenv, shown := now.keys.dotenv(), ""
	for _, variable := range keyVariables {
		if dotenv.lookup(variable).Value != "" {
			shown += variable + "=…\n"
		}
	}
	if shown != "" && !now.keys.dotenvAllowed() {
		files = append(files, RepositoryFile{dotenv.path, shown, dotenv.text})
	}
	return files
}

// Trust records that the user trusts the file with the content that it had
// when Untrusted listed it, and puts it in force.
func (c *Config) Trust(file RepositoryFile) error {
	mark := c.trustMark(file.Path, file.text)
	if err := os.MkdirAll(filepath.Dir(mark), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(mark, []byte(file.Path+"\n"), 0o600); err != nil {
		return err
	}
	_ = c.Reload() // Problems of the user's own file have been reported by Load.
	return nil
}

// Warnings says what is wrong in the repository's configuration. That never
// stops freegent, since the user may have no say in it.
func (c *Config) Warnings() []string {
	var warnings []string
	if project := c.current.Load().project; project != nil {
		for _, problem := range project.problems {
			warnings = append(warnings, problem.Error())
		}
	}
	return warnings
}

// trustMark names the file whose existence means trust. The path is part of
// it because the same command does something else in another repository.
func (c *Config) trustMark(path, text string) string {
	if folder, err := filepath.EvalSymlinks(c.source.Workspace); err == nil {
		relative, _ := filepath.Rel(c.source.Workspace, path)
		path = filepath.Join(folder, relative)
	}
	digest := sha256.Sum256([]byte(path + "\x00" + text))
	return filepath.Join(c.Folders.Data, "trust", "v1-"+hex.EncodeToString(digest[:]))
}

func (c *Config) isTrusted(path, text string) bool {
	return otherControl(c.trustMark(path, text)) == ""
}

func (c *Config) readProject() *document {
	if c.source.Workspace == "" {
		return nil
	}
	path := filepath.Join(c.source.Workspace, ".freegent", "config.toml")
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if problem, ok := errors.AsType[*Problem](err); ok {
		return &document{file: path, problems: []*Problem{problem}}
	}
	return parseDocument(path, text, true)
}

// withProject adds a repository's values to the user's. An MCP server that both
// name is wholly the user's, or their headers could go to its address.
func withProject(own, project []value) []value {
	all := slices.Clone(own)
	for _, v := range project {
		taken := v.key[0] == "mcp" && slices.ContainsFunc(own, func(o value) bool { return hasPrefix(o.key, v.key[:2]) })
		if !taken {
			all = append(all, v)
		}
	}
	return all
}
