package tools

import (
	"fmt"
	"strings"
)

// Page fits a text that is read from its start, as a web page is. Of a long
// one it returns the start, and where to read on.
func (r *Runner) Page(text string) string {
	text = strings.ToValidUTF8(r.secrets().Mask(text), unreadable)
	room := r.limit() - noteRoom
	if len(text) <= room {
		return text
	}
	head := cutEnd(text, room)
	if end := strings.LastIndexByte(head, '\n'); end > room/2 {
		head = head[:end+1]
	}
	out := r.NewOutput()
	out.keep(text)
	return fmt.Sprintf("%s\n[... %s left out. %s ...]", strings.TrimSuffix(head, "\n"), ByteSize(int64(len(text)-len(head))), out.endSpill(head))
}
