package tools

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	maxPlacesNamed  = 10
	maxExcerptLines = 30
)

func ambiguous(text string, found []replacement) error {
	var lines []string
	for _, r := range found[:min(len(found), maxPlacesNamed)] {
		lines = append(lines, strconv.Itoa(lineAt(text, r.start)))
	}
	count := strconv.Itoa(len(found))
	if len(found) > maxPlacesNamed {
		count, lines = "more than "+strconv.Itoa(maxPlacesNamed), append(lines, "...")
	}
	return fmt.Errorf("old_string matches %s places (lines %s). Add the lines around the one that you mean to old_string and new_string, or set replace_all to true",
		count, strings.Join(lines, ", "))
}

// notFound shows the text that the model most likely meant, ready to be copied.
func notFound(text, old, new string) error {
	advice := "old_string is not in the file."
	if at := strings.Index(text, new); at >= 0 && len(strings.TrimSpace(new)) >= 10 && !strings.Contains(old, new) {
		advice += fmt.Sprintf(" new_string is, at line %d, so this edit may be done already.", lineAt(text, at))
	}
	wanted := strings.Split(strings.Trim(old, "\n"), "\n")
	first, found := nearestLines(strings.Split(text, "\n"), wanted)
	if !found {
		return errors.New(advice + " Nothing there is like it: read the file again, or grep for the text")
	}
	return fmt.Errorf("%s The nearest text is below. Copy old_string from it, without the line numbers:\n%s",
		advice, excerpt(text, max(first, 1), len(wanted)+min(first, 1)))
}

// nearestLines returns the number of the line before the best place for wanted,
// which is also the index of its first line. Each word votes for the places
// that would line it up, and a rare word counts for more.
func nearestLines(lines, wanted []string) (first int, found bool) {
	const maxVotersPerWord = 4
	rows := map[string][]int{}
	for row, line := range wanted {
		for _, word := range wordsOf(line) {
			if known := rows[word]; len(known) < maxVotersPerWord && (known == nil || known[len(known)-1] != row) {
				rows[word] = append(known, row)
			}
		}
	}
	places := map[string][]int{}
	for at, line := range lines {
		for _, word := range wordsOf(line) {
			if known := places[word]; rows[word] != nil && (known == nil || known[len(known)-1] != at) {
				places[word] = append(known, at)
			}
		}
	}
	votes := make([]int, len(lines))
	for word, all := range places {
		for _, at := range all {
			for _, row := range rows[word] {
				votes[max(0, at-row)] += 100 + 1000/len(all)
			}
		}
	}
	for at, count := range votes {
		if count > votes[first] {
			first = at
		}
	}
	return first, votes[first] > 0
}

// wordsOf gives each word bare, and again with the punctuation that touches it,
// which tells apart lines of code that use the same names.
func wordsOf(line string) (words []string) {
	for field := range strings.FieldsSeq(strings.ToLower(line)) {
		bare := strings.FieldsFunc(field, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
		if words = append(words, bare...); len(bare) > 0 && bare[0] != field {
			words = append(words, field)
		}
	}
	return words
}

// excerpt numbers count lines of text from the line first, and one more.
func excerpt(text string, first, count int) string {
	var shown strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > first+min(count, maxExcerptLines) {
			break
		} else if number >= first {
			shown.WriteString(numberedLine(number, strings.TrimSuffix(line, "\n"), maxLineLength, false))
		}
	}
	return strings.TrimSuffix(shown.String(), "\n")
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }
