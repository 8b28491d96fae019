// Package markdown turns Markdown and source code into styled lines.
//
// A Document cuts its text into blocks with a cheap scan of each line. Only
// the blocks that a caller asks to see are parsed and highlighted, and a
// reply that grows changes none but its last.
package markdown

import (
	"slices"
	"strings"

	"freegent/panels/style"
)

// Block is a stretch of a document that can be laid out alone. Equal blocks
// give equal rows, so a Block can be the key of a cache.
type Block struct {
	// Source is the block's own text.
	Source string
	context
}

// context is what a block needs to know of the text around it.
type context struct {
	gap     bool // a blank row comes first
	growing bool // more may be appended to it

	code     bool
	language string
	indent   int // of the code's fence

	number    int    // replaces the number of the list item that starts the block
	tableHead string // the head of the table that the block continues
}

// Document is Markdown text that may grow. Its zero value is empty.
type Document struct {
	text    string
	growing bool
	// settled has seen the whole lines. tail is a copy that has also seen the
	// unfinished one, and is made afresh after each update.
	settled, tail splitter
}

// NewCode returns a document that is all code, in the language that a file's name suggests.
func NewCode(path string) *Document {
	return &Document{settled: splitter{current: extent{context: context{code: true, language: languageOf(path)}}}}
}

// Update sets the text, which must begin with the text that it had before.
func (d *Document) Update(text string, growing bool) {
	d.text, d.growing = text, growing
	for {
		line, whole := style.FirstLine(text[d.settled.at:])
		if whole {
			d.settled.scan(text, line)
			continue
		}
		d.settled.blocks = slices.Grow(d.settled.blocks, 3) // so that the tail's don't copy them all
		d.tail = d.settled
		// Bare marks are held back until it is clear what they begin.
		if line != "" && (!growing || strings.Trim(line, " `~-=*#|") != "") {
			d.tail.scan(text, line)
		}
		d.tail.cut(context{})
		return
	}
}

// Len returns the number of blocks.
func (d *Document) Len() int { return len(d.tail.blocks) }

// Block returns the block at an index below Len.
func (d *Document) Block(index int) Block {
	extent := d.tail.blocks[index]
	block := Block{d.text[extent.start:extent.end], extent.context}
	block.gap = block.gap && index > 0
	block.growing = d.growing && index >= len(d.settled.blocks)
	return block
}
