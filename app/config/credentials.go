package config

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/joho/godotenv"

	"freegent/workspace"
)

// FromEnvironment is the Origin of a key that the shell has set.
const FromEnvironment = "environment"

// Key is what a variable holds.
type Key struct {
	// Value is empty if the variable is not set, or can't be used.
	Value string
	// Origin is FromEnvironment or the path of a file.
	Origin string
	// FromWorkspace is set for a key from the workspace's .env.
	FromWorkspace bool
	// Problem says why a key that seems to be there can't be used.
	Problem error
}

// Key looks a key variable up in the environment, then in the workspace's
// .env, then in the credentials file.
func (c *Config) Key(variable string) Key {
	if value := strings.TrimSpace(workspace.Getenv(c.source.Environment, variable)); value != "" {
		return Key{Value: value, Origin: FromEnvironment}
	}
	files := c.current.Load().keys
	local := files.dotenv().lookup(variable)
	if local.Value != "" {
		if local.FromWorkspace = true; files.dotenvAllowed() {
			return local
		}
		local = Key{Problem: &Problem{File: local.Origin, Message: "git tracks it, so its " + variable + " is used only after you run freegent trust"}}
	}
	if stored := files.credentials().lookup(variable); stored.Value != "" || local.Problem == nil {
		return stored
	}
	return local
}

// KeyValues returns every value that any source gives a variable, whether it
// is in force or not, so that all of them can be masked.
func (c *Config) KeyValues(variable string) []string {
	files := c.current.Load().keys
	return slices.DeleteFunc([]string{
		strings.TrimSpace(workspace.Getenv(c.source.Environment, variable)),
		files.dotenv().lookup(variable).Value,
		files.credentials().lookup(variable).Value,
	}, func(value string) bool { return value == "" })
}

// CheckKey refuses what can't be a key, such as a pasted sentence.
func CheckKey(value string) error {
	if value == "" || strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`'"\`, r) }) {
		return errors.New("that is not a key: a key is one word of ASCII characters, without quotes")
	}
	return nil
}

// SaveKey stores a key in the credentials file, which only the user can read.
func (c *Config) SaveKey(variable, value string) error {
	if err := CheckKey(value); err != nil {
		return err
	}
	assignment := variable + "=" + value + "\n"
	if strings.ContainsAny(value, "$#`") {
		assignment = variable + "='" + value + "'\n"
	}
	path := c.Folders.CredentialsFile()
	err := rewrite(path, readOwnText, func(text string) (string, error) {
		var kept strings.Builder
		for line := range keyLines(text) {
			if assignedVariable(line) != variable {
				kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			}
		}
		if text != "" {
			if err := os.Chmod(path, 0o600); err != nil {
				return "", err
			}
		}
		return kept.String() + assignment, nil
	})
	if err == nil {
		_ = c.Reload() // Problems of the configuration file have been reported by Load.
	}
	return err
}

// keyFiles reads each file once, and only if a key is looked for in it.
type keyFiles struct {
	dotenv, credentials func() *keyFile
	dotenvAllowed       func() bool
}

func (c *Config) newKeyFiles() *keyFiles {
	files := &keyFiles{}
	files.credentials = sync.OnceValue(func() *keyFile {
		path := c.Folders.CredentialsFile()
		text, err := readOwnText(path)
		return newKeyFile(path, text, err)
	})
	files.dotenv = sync.OnceValue(func() *keyFile {
		if c.source.Workspace == "" {
			return &keyFile{}
		}
		// A .env that can't be read, such as a Python environment, is not meant for us.
		path := filepath.Join(c.source.Workspace, ".env")
		text, _ := readText(path)
		return newKeyFile(path, text, nil)
	})
	files.dotenvAllowed = sync.OnceValue(func() bool {
		dotenv := files.dotenv()
		return c.isTrusted(dotenv.path, dotenv.text) || !gitTracks(dotenv.path)
	})
	return files
}

// keyFile is a file of KEY=VALUE lines. Each is parsed alone, so that a line
// meant for another program can't spoil a key.
type keyFile struct {
	path, text string
	problem    error
	lines      map[string]keyLine
}

type keyLine struct {
	number int
	text   string
}

func newKeyFile(path, text string, problem error) *keyFile {
	file := &keyFile{path, text, problem, map[string]keyLine{}}
	number := 0
	for line := range keyLines(text) {
		number++
		file.lines[assignedVariable(line)] = keyLine{number, line}
	}
	return file
}

func keyLines(text string) iter.Seq[string] {
	return strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

// assignedVariable returns the variable that a line sets, or "".
func assignedVariable(line string) string {
	left, _, found := strings.Cut(line, "=")
	words := strings.Fields(left)
	if found && (len(words) == 1 || len(words) == 2 && words[0] == "export") {
		return words[len(words)-1]
	}
	return ""
}

func (f *keyFile) lookup(variable string) Key {
	line, found := f.lines[variable]
	if !found || variable == "" {
		return Key{Problem: f.problem}
	}
	_, right, _ := strings.Cut(line.text, "=")
	if strings.HasPrefix(strings.TrimSpace(right), "#") {
		return Key{}
	}
	parsed, err := godotenv.Unmarshal("KEY=" + right)
	if err != nil {
		// The library's message would quote the key.
		return Key{Problem: &Problem{f.path, line.number, "the quotes around " + variable + "'s value don't match"}}
	}
	// The library puts nothing in place of $NAME, which would leave a part of a key.
	const standIn = "\ue000"
	literal, _ := godotenv.Unmarshal("KEY=" + strings.NewReplacer(`\$`, `\$`, "$", standIn).Replace(right))
	if strings.ReplaceAll(literal["KEY"], standIn, "$") != parsed["KEY"] || strings.HasPrefix(parsed["KEY"], "$(") {
		return Key{Problem: &Problem{f.path, line.number, "no variable or command is expanded in " + variable + "'s value: write the key itself, in single quotes if it has a $"}}
	}
	return Key{Value: strings.TrimSpace(parsed["KEY"]), Origin: f.path}
}
