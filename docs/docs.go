// Package docs is the manual, built into the program, and its search.
package docs

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed *.md
var files embed.FS

// Page is one page of the manual.
type Page struct {
	// Name is its file's, without .md.
	Name, Title, Text string
}

// Pages returns them all, by name.
func Pages() (pages []Page) {
	entries, _ := fs.ReadDir(files, ".") // What is embedded can always be read.
	for _, entry := range entries {
		data, _ := files.ReadFile(entry.Name())
		page := Page{Name: strings.TrimSuffix(entry.Name(), ".md"), Text: string(data)}
		first, _, _ := strings.Cut(page.Text, "\n")
		page.Title = strings.TrimLeft(first, "# ")
		pages = append(pages, page)
	}
	return pages
}

// Contents lists the pages, a line each.
func Contents() string {
	var text strings.Builder
	for _, page := range Pages() {
		fmt.Fprintf(&text, "%-17s%s\n", page.Name, page.Title)
	}
	return text.String()
}

// Section is a heading and the lines under it.
type Section struct {
	Page, Heading string
	Lines         []string
}

// Sections splits a page at its headings.
func (p Page) Sections() (sections []Section) {
	fenced := false
	for line := range strings.SplitSeq(p.Text, "\n") {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		switch {
		case strings.HasPrefix(line, "#") && !fenced:
			sections = append(sections, Section{Page: p.Name, Heading: strings.TrimLeft(line, "# ")})
		case len(sections) > 0 && !strings.HasPrefix(line, "<!--"):
			last := &sections[len(sections)-1]
			last.Lines = append(last.Lines, line)
		}
	}
	return sections
}
