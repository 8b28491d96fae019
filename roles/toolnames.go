package roles

import (
	"path"
	"slices"
	"strings"
	"unicode"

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
		if bare := appendTools([]string{}, f.raw); !strings.ContainsAny(strings.Join(bare, ""), `[]{}:"'`) {
			return bare, nil, nil // only what was in brackets upset YAML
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

// appendTools adds the tools that text names, without what follows a name in
// brackets, as in Bash(git diff:*).
func appendTools(list []string, text string) []string {
	depth := 0
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth = max(depth-1, 0)
		case depth == 0 && r != ',' && r != ';':
			return unicode.ToLower(r)
		}
		return ' '
	}, text)
	for word := range strings.FieldsSeq(text) {
		for _, name := range ourNames(word) {
			if !slices.Contains(list, name) {
				list = append(list, name)
			}
		}
	}
	return list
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
