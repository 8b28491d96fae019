package roles

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// toolLimits reads a list of tools, or a table that switches each on or off.
// allowed is nil unless the field lists some tools, or none, in place of all.
func toolLimits(f *field) (allowed, denied []string, err error) {
	if f == nil || f.text() == "" {
		return nil, nil, nil
	}
	if all := strings.ToLower(f.text()); all == "*" || all == "all" || all == "all tools" || all == "inherit" {
		return nil, nil, nil
	}
	node, err := f.node()
	if err != nil {
		listed := appendTools([]string{}, f.raw)
		if bare, _ := splitCommands(listed); !strings.ContainsAny(strings.Join(bare, ""), `[]{}:"'`) {
			return listed, nil, nil // only what was in brackets upset YAML
		}
		return nil, nil, err
	}
	switch node.Kind {
	case yaml.MappingNode:
		return switchedTools(node)
	case yaml.SequenceNode:
		allowed = []string{}
		for _, item := range node.Content {
			if item.Kind != yaml.ScalarNode {
				return nil, nil, faultAt(f.line+item.Line-1, "%s must list the names of tools", f.key)
			}
			allowed = appendTools(allowed, item.Value)
		}
		return allowed, nil, nil
	}
	return appendTools([]string{}, node.Value), nil, nil
}

func switchedTools(table *yaml.Node) (allowed, denied []string, err error) {
	for pair := range slices.Chunk(table.Content, 2) {
		if slices.Contains([]string{"false", "no", "off", "deny"}, strings.ToLower(pair[1].Value)) {
			denied = appendTools(denied, pair[0].Value)
		} else {
			allowed = appendTools(allowed, pair[0].Value)
		}
	}
	if everything := slices.Index(denied, "*"); everything >= 0 {
		return append([]string{}, allowed...), slices.Delete(denied, everything, everything+1), nil
	}
	return nil, denied, nil
}

// toolEntry matches a name, and what follows it in brackets, as in Bash(git diff:*).
var toolEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^\s,;()]+)(?:\s*\(((?:[^()]|\([^()]*\))*)\)?)?`)
})

// commandMark begins an entry of a list that is a pattern of commands, and no tool.
const commandMark = "("

// appendTools adds the tools that text names, and the commands that it gives the shell.
func appendTools(list []string, text string) []string {
	for _, entry := range toolEntry().FindAllStringSubmatch(text, -1) {
		ours := ourNames(strings.ToLower(entry[1]))
		if slices.Contains(ours, "shell") {
			for pattern := range strings.SplitSeq(cmp.Or(entry[2], "*"), ",") {
				ours = append(ours, commandMark+strings.Join(strings.Fields(pattern), " "))
			}
		}
		for _, name := range ours {
			if !slices.Contains(list, name) {
				list = append(list, name)
			}
		}
	}
	return list
}

// splitCommands parts a list's tools from its patterns, which are nil if any command may run.
func splitCommands(list []string) (tools, patterns []string) {
	tools = slices.DeleteFunc(slices.Clone(list), func(entry string) bool {
		pattern, isPattern := strings.CutPrefix(entry, commandMark)
		if isPattern {
			patterns = append(patterns, pattern)
		}
		return isPattern
	})
	if slices.Contains(patterns, "*") {
		return tools, nil
	}
	return tools, patterns
}

// matchCommand takes * for any text, and a last ":*" or " *" for any further arguments or none.
func matchCommand(pattern, call string) bool {
	rest := ""
	if strings.HasSuffix(pattern, ":*") || strings.HasSuffix(pattern, " *") {
		pattern, rest = pattern[:len(pattern)-2], "( .*)?"
	}
	matched, _ := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+rest+"$", call)
	return matched
}

// ourNames translates what other agents call their tools. A name that is
// nobody's stays as it is, and so allows nothing.
func ourNames(name string) []string {
	if group, member, grouped := strings.Cut(name, "/"); grouped && slices.Contains([]string{"read", "edit", "search", "execute", "web"}, group) {
		if name = group; member == "createfile" {
			name = "write"
		}
	}
	switch foldKey(name) {
	case "shell", "bash", "execute", "terminal", "runcommands", "runshellcommand":
		return []string{"shell", "job"}
	case "bashoutput", "killshell", "killbash":
		return []string{"job"}
	case "view", "readfile", "readmanyfiles", "notebookread":
		return []string{"read"}
	case "writefile", "create":
		return []string{"write"}
	case "multiedit", "patch", "applypatch", "replace", "editfiles":
		return []string{"edit"}
	case "ls", "list", "find", "listdirectory":
		return []string{"glob"}
	case "search", "codebase", "grepsearch", "searchfilecontent":
		return []string{"grep", "glob"}
	case "web", "webfetch":
		return []string{"fetch"}
	case "task", "agent", "subtask":
		return []string{"subtask"}
	case "todo", "todowrite", "writetodos":
		return []string{"plan"}
	case "askuser", "askuserquestion", "question":
		return []string{"ask_user"}
	case "none":
		return nil
	}
	return []string{name}
}

// names reports whether list has tool, by name, by pattern or by its MCP server.
func names(list []string, tool string) bool {
	tool = strings.ToLower(tool)
	return slices.ContainsFunc(list, func(entry string) bool {
		matched, _ := path.Match(entry, tool)
		return matched || strings.HasPrefix(tool, entry+"__")
	})
}
