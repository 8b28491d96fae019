package docs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	maxResults = 5
	// The best section is shown whole up to wholeLines. Of any other, excerptLines are.
	wholeLines   = 30
	excerptLines = 3
	maxTerms     = 32
	// A word counts as often as this where it stands in a heading or a page's name.
	headingWeight = 8
	stopWords     = " a an and are can do does for how i in is it me my of on or the to what why with "
)

// Answer returns the page that query names, else the sections that match it
// best, else "".
func Answer(query string) string {
	var sections []Section
	for _, page := range Pages() {
		if strings.EqualFold(strings.TrimSuffix(strings.TrimSpace(query), ".md"), page.Name) {
			return page.Text
		}
		sections = append(sections, page.Sections()...)
	}
	terms := slices.Compact(slices.Sorted(slices.Values(stems(query))))
	terms = terms[:min(len(terms), maxTerms)]
	var parts []string
	for at, section := range rank(sections, terms) {
		lines := section.Lines
		if at > 0 || len(lines) > wholeLines {
			lines = excerpt(lines, terms)
		}
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("## %s: %s\n\n%s", section.Page, section.Heading, strings.Trim(strings.Join(lines, "\n"), "\n")))+"\n")
	}
	return strings.Join(parts, "\n")
}

// rank scores as BM25 does, so that rare words count most and length counts little.
func rank(sections []Section, terms []string) (best []Section) {
	counts, holders := make([]map[string]float64, len(sections)), map[string]float64{}
	for i, section := range sections {
		counts[i] = map[string]float64{}
		words := stems(strings.Join(section.Lines, " "))
		for _, word := range words {
			counts[i][word]++
		}
		for _, term := range terms {
			counts[i][term] /= 0.5 + float64(len(words))/200
			if slices.Contains(stems(section.Heading), term) {
				counts[i][term] += headingWeight
			} else if slices.Contains(stems(section.Page), term) {
				counts[i][term]++
			}
			if counts[i][term] > 0 {
				holders[term]++
			}
		}
	}
	scores, order := make([]float64, len(sections)), []int{}
	for i := range sections {
		for _, term := range terms {
			if count := counts[i][term]; count > 0 {
				scores[i] += math.Log(1+float64(len(sections))/holders[term]) * count / (count + 1.2)
			}
		}
		if scores[i] > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, i := range order[:min(len(order), maxResults)] {
		if scores[i] >= scores[order[0]]/2 {
			best = append(best, sections[i])
		}
	}
	return best
}

// excerpt returns the lines with the most terms, in their order, or else the first line.
func excerpt(lines, terms []string) (kept []string) {
	hits, order := make([]int, len(lines)), []int{}
	for i, line := range lines {
		words := stems(line)
		for _, term := range terms {
			if slices.Contains(words, term) {
				hits[i]++
			}
		}
		if len(words) > 0 && !strings.HasPrefix(line, "```") {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(hits[b], hits[a]) })
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), excerptLines)])) {
		if hits[i] > 0 || i == order[0] {
			kept = append(kept, lines[i])
		}
	}
	return kept
}

// stems returns the words of a text, so cut that "rebinding" finds "rebind" and "keys" finds "key".
func stems(text string) (found []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.Contains(stopWords, " "+word+" ") {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if len(word) >= len(ending)+3 {
				word = strings.TrimSuffix(word, ending)
			}
		}
		found = append(found, word)
	}
	return found
}
