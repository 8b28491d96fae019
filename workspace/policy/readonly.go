package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// readers write nothing and run nothing, whatever their arguments.
	readers = `basename cat cd cmp cut df diff dirname du echo egrep false fgrep grep head id ls md5sum nl
		pwd readlink realpath seq sha1sum sha256sum stat tac tail tr true type uname wc which whoami`
	gitReaders = "blame describe diff log ls-files ls-tree rev-parse shortlog show status"
)

// PlainlyReadOnly reports whether a command only looks: known programs with
// literal arguments, joined by pipes and lists. In doubt it says no.
func PlainlyReadOnly(command string) bool {
	calls, plain := simpleCalls(command)
	return plain && !slices.ContainsFunc(calls, func(words []*syntax.Word) bool { return !onlyReads(words) })
}

// SimpleCommands returns each call in a command as written, with single spaces
// between its words. Plain says that the command is nothing but those, joined
// by pipes and lists: it expands no variable or command, and redirects to no file.
func SimpleCommands(command string) (texts []string, plain bool) {
	calls, plain := simpleCalls(command)
	for _, call := range calls {
		words := make([]string, len(call))
		for i, word := range call {
			words[i] = command[word.Pos().Offset():word.End().Offset()]
		}
		texts = append(texts, strings.Join(words, " "))
	}
	return texts, plain
}

func simpleCalls(command string) (calls [][]*syntax.Word, plain bool) {
	// The parser recurses, and nothing long is plain.
	if len(command) > 4096 {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, false
	}
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.DblQuoted, *syntax.SglQuoted:
		case *syntax.Stmt:
			plain = plain && !node.Background && !node.Coprocess
		case *syntax.Redirect:
			plain = plain && harmlessRedirect(node)
		case *syntax.CallExpr:
			plain = plain && len(node.Assigns) == 0
			calls = append(calls, node.Args)
		default:
			plain = false
		}
		return plain
	})
	return calls, plain
}

func harmlessRedirect(redirect *syntax.Redirect) bool {
	target := redirect.Word.Lit()
	switch redirect.Op {
	case syntax.RdrIn:
		// Bash opens connections for names under /dev.
		return target != "" && !strings.Contains(target, "dev") && !strings.Contains(target, `\`)
	case syntax.DplOut:
		return target == "1" || target == "2"
	case syntax.RdrOut, syntax.RdrAll:
		return target == "/dev/null"
	}
	return false
}

func onlyReads(words []*syntax.Word) bool {
	program := words[0].Lit()
	if slices.Contains(strings.Fields(readers), program) {
		return true
	}
	args := make([]string, len(words)-1)
	for i, word := range words[1:] {
		var ok bool
		if args[i], ok = literal(word); !ok {
			return false
		}
	}
	without := func(prefixes ...string) bool {
		return !slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	switch program {
	case "find":
		return without("-delete", "-exec", "-ok", "-fprint", "-fls")
	case "rg":
		return without("--pre", "--hostname-bin")
	case "sort":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && strings.Trim(arg, "-fhknruV0123456789,") != ""
		})
	case "git":
		return len(args) > 0 && slices.Contains(strings.Fields(gitReaders), args[0]) && without("--ou", "--ext")
	}
	return false
}

// literal refuses whatever the shell could turn into another word, such as an option.
func literal(word *syntax.Word) (string, bool) {
	var text strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.ContainsAny(part.Value, `\*?[{`) {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString((&syntax.Word{Parts: part.Parts}).Lit())
		default:
			return "", false
		}
	}
	return text.String(), true
}
