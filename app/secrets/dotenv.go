package secrets

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// minLength is the shortest value that is masked wherever it appears.
	minLength = 8
	// maxValueLength and maxNameLength keep masking a stream in bounded memory.
	maxValueLength = 16 << 10
	maxNameLength  = 100
)

// secretsIn picks the secrets out of a .env file. It goes line by line, since
// a file that no loader accepts, or a key that is commented out, is no less secret.
func secretsIn(text string) []secret {
	var found []secret
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		line = strings.TrimPrefix(strings.TrimLeft(line, "# \t"), "export ")
		line = strings.TrimSpace(line)
		rest := strings.TrimLeftFunc(line, isNameRune)
		name := line[:len(line)-len(rest)]
		rest = strings.TrimSpace(rest)
		if name == "" || len(name) > maxNameLength || !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ": ") {
			continue
		}
		if rest[0] == ':' && strings.HasPrefix(strings.TrimSpace(lines[i]), "#") {
			continue // prose, as in "# Token: ask the team"
		}
		rest = strings.TrimSpace(rest[1:])
		value, quote := unquote(rest, lines[i+1:])
		found = append(found, secretsOf(name, line[:len(line)-len(rest)]+quote, value)...)
	}
	return found
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' || r == '-'
}

// unquote returns a value as it is written, which in quotes may take up more lines.
func unquote(rest string, following []string) (value, quote string) {
	if rest == "" || !strings.Contains("\"'`", rest[:1]) {
		value, _, _ = strings.Cut(" "+strings.ReplaceAll(rest, "\t#", " #"), " #")
		return strings.TrimSpace(value), ""
	}
	quote = rest[:1]
	var joined strings.Builder
	for i, line := 0, rest[1:]; joined.Len() < maxValueLength; i++ {
		for at := 0; at < len(line); at++ {
			if line[at] == '\\' && quote == `"` {
				at++
			} else if line[at] == quote[0] {
				return joined.String() + line[:at], quote
			}
		}
		if i == len(following) {
			break
		}
		joined.WriteString(line + "\n")
		line = following[i]
	}
	return rest[1:], quote
}

// secretsOf judges one variable. Assignment is the text that leads up to its value.
func secretsOf(name, assignment, value string) []secret {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if scheme, _, isURL := strings.Cut(value, "://"); isURL && !strings.ContainsFunc(scheme, unicode.IsSpace) && !strings.Contains(scheme, "{") {
		return secretsInURL(name, value, isSecretName(words) || slices.Contains(words, "WEBHOOK"))
	}
	var found []secret
	for i, part := range valueLines(value) {
		switch {
		case isPlaceholder(part):
		case strings.Count(part, ";") > 1 && strings.Count(part, "=") > 1 && !isSecretName(words): // a connection string
			found = append(found, secretsInPairs(name, part, ";")...)
		case hasKeyPrefix(part), isSecretName(words) && isDistinctive(part) && !mayBeIdentifier(words, part), !isPublicName(words) && isRandom(part):
			found = append(found, secret{name: name, value: part})
			// A program that prints the value prints it without the escapes.
			if plain := strings.NewReplacer(`\"`, `"`, `\$`, `$`, `\\`, `\`).Replace(part); plain != part {
				found = append(found, secret{name: name, value: plain})
			}
		case isSecretName(words) && i == 0 && strings.HasPrefix(value, part):
			found = append(found, secret{name: name, before: assignment, value: part}, secret{name: name, before: name + "=", value: part})
		}
	}
	return found
}

// secretsInURL leaves the host and the path readable, which the model needs.
func secretsInURL(name, address string, pathIsSecret bool) []secret {
	var found []secret
	_, rest, _ := strings.Cut(address, "://")
	rest, query, _ := strings.Cut(rest, "?")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		switch rest = rest[at+1:]; {
		case isPlaceholder(password):
		case isDistinctive(password):
			found = append(found, secret{name: name, value: password})
		default:
			found = append(found, secret{name: name, before: "//" + user + ":", value: password, after: "@"})
		}
		if isRandom(user) || hasKeyPrefix(user) {
			found = append(found, secret{name: name, value: user})
		}
	}
	for _, segment := range strings.Split(rest, "/")[1:] {
		if isRandom(segment) || pathIsSecret && len(segment) >= 2*minLength {
			found = append(found, secret{name: name, value: segment})
		}
	}
	return append(found, secretsInPairs(name, query, "&")...)
}

func secretsInPairs(name, pairs, separator string) []secret {
	var found []secret
	for pair := range strings.SplitSeq(pairs, separator) {
		if key, value, _ := strings.Cut(pair, "="); value != "" && !strings.Contains(value, "://") && len(key) <= maxNameLength {
			for _, s := range secretsOf(key, key+"=", value) {
				s.name = name
				found = append(found, s)
			}
		}
	}
	return found
}

// valueLines splits a value such as a private key, so that no secret spans two
// lines and each part is masked whether its line ends are real or escaped.
func valueLines(value string) []string {
	var parts []string
	for line := range strings.Lines(value) {
		pieces := []string{line}
		if strings.Contains(line, "-----") {
			pieces = strings.Split(line, `\n`)
		}
		for _, piece := range pieces {
			if piece = strings.TrimSpace(piece); piece != "" && (!strings.HasPrefix(piece, "-----") || len(piece) > 60) {
				parts = append(parts, piece[:min(len(piece), maxValueLength)])
			}
		}
	}
	return parts
}
