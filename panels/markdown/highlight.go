package markdown

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"freegent/panels/style"
)

const highlightMemory = 64 << 10 // bytes of source

type snippet struct{ source, language string }

// highlight returns one line for each of the source's.
func (r *Renderer) highlight(source, language string) []style.Line {
	if lines, ok := r.highlighted[snippet{source, language}]; ok {
		return lines
	}
	source = strings.Clone(source) // or it would hold the whole reply
	var lines []style.Line
	plain := language == "" || r.overruns[language] >= mostOverruns
	for line := range strings.Lines(source) {
		lines = append(lines, exactLine(line, style.Plain))
		plain = plain || len(line) > longestHighlightedLine
	}
	if !plain {
		if lexer := lexersByName()[language]; lexer != nil {
			lines = r.colour(lines, lexer, language)
		}
	}
	if r.remembered += len(source); r.highlighted == nil || r.remembered > highlightMemory {
		r.highlighted, r.remembered = map[snippet][]style.Line{}, len(source)
	}
	r.highlighted[snippet{source, strings.Clone(language)}] = lines
	return lines
}

// colour lexes lines that are already clean. Tokens lend only their lengths
// and kinds, so no lexer can add, drop or change any text.
func (r *Renderer) colour(lines []style.Line, lexer chroma.Lexer, language string) (coloured []style.Line) {
	defer func() {
		if recover() != nil { // chroma reports a fault in a lexer's rules by panicking
			coloured = lines
		}
	}()
	var source strings.Builder
	for _, line := range lines {
		source.WriteString(line.String())
		source.WriteByte('\n')
	}
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, source.String())
	if err != nil {
		return lines
	}
	inks := make([]style.Style, 0, source.Len()) // one for each byte
	for watch := startStopwatch(); len(inks) < source.Len(); {
		token := next()
		if watch.past(lexingTime) {
			if r.overruns == nil {
				r.overruns = map[string]int{}
			}
			r.overruns[strings.Clone(language)]++
			break
		}
		if token == chroma.EOF || !strings.HasPrefix(source.String()[len(inks):], token.Value) {
			break
		}
		inks = append(inks, slices.Repeat([]style.Style{inkOf(token.Type)}, len(token.Value))...)
	}
	inks = inks[:source.Len()]
	for _, line := range lines {
		var painted style.Line
		for _, span := range line {
			painted = appendInked(painted, span, inks)
			inks = inks[len(span.Text):]
		}
		coloured, inks = append(coloured, painted), inks[1:]
	}
	return coloured
}

// appendInked cuts a span wherever the ink changes between two graphemes.
func appendInked(line style.Line, span style.Span, inks []style.Style) style.Line {
	start := 0
	for rest := span.Text; rest != ""; {
		_, rest, _ = style.Next(rest)
		if end := len(span.Text) - len(rest); rest == "" || inks[end] != inks[start] {
			line = append(line, style.Span{Text: span.Text[start:end], Style: span.Style.Over(inks[start])})
			start = end
		}
	}
	return line
}

func inkOf(token chroma.TokenType) style.Style {
	switch token {
	case chroma.KeywordType, chroma.NameClass, chroma.NameBuiltin, chroma.NameException, chroma.NameAttribute, chroma.NameVariable:
		return style.Type
	case chroma.NameFunction, chroma.NameFunctionMagic, chroma.NameTag, chroma.NameDecorator:
		return style.Function
	case chroma.KeywordConstant, chroma.NameConstant, chroma.LiteralStringEscape:
		return style.Number
	case chroma.OperatorWord, chroma.CommentPreproc:
		return style.Keyword
	case chroma.GenericInserted:
		return style.Added
	case chroma.GenericDeleted:
		return style.Removed
	case chroma.GenericHeading, chroma.GenericSubheading:
		return style.Heading
	case chroma.GenericPrompt:
		return style.Muted
	}
	switch {
	case token.InCategory(chroma.Keyword):
		return style.Keyword
	case token.InCategory(chroma.Comment):
		return style.Comment
	case token.InSubCategory(chroma.LiteralString):
		return style.String
	case token.InSubCategory(chroma.LiteralNumber):
		return style.Number
	}
	return style.Plain
}

// lexersByName holds names, aliases, extensions and file names in lower case.
// chroma's own look-up tries every pattern of every lexer when it misses.
var lexersByName = sync.OnceValue(func() map[string]chroma.Lexer {
	all := slices.Clone(lexers.GlobalLexerRegistry.Lexers)
	slices.SortStableFunc(all, func(a, b chroma.Lexer) int { return int(1000 * (priority(a) - priority(b))) })
	byName := make(map[string]chroma.Lexer, 2048)
	for _, lexer := range all {
		for _, pattern := range lexer.Config().Filenames {
			byName[strings.ToLower(strings.TrimPrefix(pattern, "*."))] = lexer
		}
	}
	for _, lexer := range all {
		byName[strings.ToLower(lexer.Config().Name)] = lexer
		for _, alias := range lexer.Config().Aliases {
			byName[strings.ToLower(alias)] = lexer
		}
	}
	return byName
})

func priority(lexer chroma.Lexer) float32 {
	if priority := lexer.Config().Priority; priority != 0 {
		return priority
	}
	return 1
}

// languageIn reads a fence's info string, such as "go", "rust,no_run" or "main.py".
func languageIn(info string) string {
	info = strings.TrimLeft(info, " \t{.")
	if end := strings.IndexAny(info, " \t,:{}"); end >= 0 {
		info = info[:end]
	}
	if strings.Contains(info, ".") {
		return languageOf(info)
	}
	return strings.ToLower(info)
}

func languageOf(file string) string {
	name := strings.ToLower(path.Base(file))
	if lexersByName()[name] != nil {
		return name
	}
	return strings.TrimPrefix(path.Ext(name), ".")
}
