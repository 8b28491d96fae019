package tools

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// MaxResult is the most text that one call gives the model.
	MaxResult = 30_000
	// noteRoom is what a tool may add to a clipped text, such as an exit status.
	noteRoom  = 1000
	minResult = 4 * noteRoom
	maxSpill  = 32 << 20
)

// Output collects text of any length in bounded memory. It masks secrets as
// they arrive, so that neither a cut nor the spill file can show part of one.
// It is safe for concurrent use.
type Output struct {
	mu     sync.Mutex
	stream maskedStream
	folder func() (string, error)
	limit  int
	kept
}

// ends splits the limit in favour of the tail, where a command's verdict is.
func (o *Output) ends() (headSize, tailSize int) {
	room := o.limit - noteRoom - noteRoom/2
	return room / 3, room - room/3
}

// kept is what has arrived since the last Take.
type kept struct {
	// text is all of it until it grows too long, and then its end.
	text     []byte
	head     string
	size     int64
	spill    *os.File
	spilled  int64
	spillErr error
}

// NewOutput returns an empty Output. The caller ends with Close and Take.
func (r *Runner) NewOutput() *Output {
	return &Output{stream: maskedStream{secrets: r.secrets()}, folder: r.SpillFolder, limit: r.limit()}
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.keep(o.stream.next(string(p)))
	return len(p), nil
}

// Close releases the last bytes, which were held back in case a secret began there.
func (o *Output) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.keep(o.stream.rest())
	return nil
}

func (o *Output) keep(text string) {
	o.size += int64(len(text))
	if o.size <= int64(o.limit-noteRoom) {
		o.text = append(o.text, text...)
		return
	}
	headSize, tailSize := o.ends()
	if o.head == "" {
		text, o.text = string(o.text)+text, o.text[:0]
		o.head = strings.Clone(text[:headSize+utf8.UTFMax])
		o.openSpill()
	}
	if part := text[:min(int64(len(text)), maxSpill-o.spilled)]; o.spillErr == nil && part != "" {
		var n int
		n, o.spillErr = o.spill.WriteString(part)
		o.spilled += int64(n)
	}
	o.text = append(o.text, text[max(0, len(text)-tailSize):]...)
	if len(o.text) > 4*tailSize {
		o.text = append(o.text[:0], o.text[len(o.text)-tailSize:]...)
	}
}

func (o *Output) openSpill() {
	if o.folder == nil {
		o.spillErr = os.ErrNotExist
		return
	}
	var folder string
	if folder, o.spillErr = o.folder(); o.spillErr == nil {
		o.spill, o.spillErr = os.CreateTemp(folder, "output-*.txt")
	}
}

// Take returns what has arrived since the last Take. If that is too long, it
// returns the head and the tail, and between them where to find the rest.
func (o *Output) Take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	k := o.kept
	o.kept = kept{}
	if k.head == "" {
		return string(k.text)
	}
	headSize, tailSize := o.ends()
	// Made valid first, since that can make them longer.
	head := cutEnd(strings.ToValidUTF8(cutEnd(k.head, headSize), unreadable), headSize)
	tail := strings.ToValidUTF8(cutStart(string(k.text[len(k.text)-tailSize:]), 0), unreadable)
	tail = cutStart(tail, max(0, len(tail)-tailSize))
	if end := strings.LastIndexByte(head, '\n'); end > headSize*9/10 {
		head = head[:end]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < tailSize/10 {
		tail = tail[start+1:]
	}

	return fmt.Sprintf("%s\n[... %s left out. %s ...]\n%s", head, ByteSize(k.size-int64(len(head)+len(tail))), k.endSpill(head), tail)
}

// endSpill closes the file, and says where to find what follows head.
func (k kept) endSpill(head string) string {
	if k.spill != nil {
		k.spill.Close()
	}
	switch k.spilled {
	case 0:
		return "They could not be saved: ask for less at a time."
	case k.size:
		return fmt.Sprintf("To see them, read from line %d or grep: %s", strings.Count(head, "\n")+1, k.spill.Name())
	}
	return fmt.Sprintf("Only the first %s were saved, to read or grep: %s", ByteSize(k.spilled), k.spill.Name())
}

// maskedStream masks text that comes in pieces, which may split a secret or a character.
type maskedStream struct {
	secrets Secrets
	held    string
}

func (s *maskedStream) next(piece string) string {
	text := s.held + piece
	whole := len(text)
	for at := whole - 1; at >= max(0, whole-utf8.UTFMax); at-- {
		if utf8.RuneStart(text[at]) {
			if !utf8.FullRuneInString(text[at:]) {
				whole = at
			}
			break
		}
	}
	settled := s.secrets.Settled(text[:whole])
	s.held = strings.Clone(text[settled:])
	return s.secrets.Mask(text[:settled])
}

func (s *maskedStream) rest() string {
	held := s.held
	s.held = ""
	return s.secrets.Mask(held)
}

// cutEnd shortens text to at most size bytes, between characters.
func cutEnd(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for least := size - utf8.UTFMax; size > max(least, 0) && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size]
}

// cutStart drops at least size bytes from the start of text, between characters.
func cutStart(text string, size int) string {
	for most := size + utf8.UTFMax; size < min(most, len(text)) && !utf8.RuneStart(text[size]); {
		size++
	}
	return text[size:]
}

// ByteSize gives a size as people write it.
func ByteSize(n int64) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%.1f GB", float64(n)/(1<<30))
	case n >= 1<<20:
		return fmt.Sprintf("%.1f MB", float64(n)/(1<<20))
	case n >= 1<<10:
		return fmt.Sprintf("%d KB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
