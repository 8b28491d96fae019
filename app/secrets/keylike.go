package secrets

import (
	"regexp"
	"strings"
	"sync"
)

var (
	keyWords     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9_+][A-Za-z0-9_.+-]{14,}[A-Za-z0-9]`) })
	urlPasswords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+@`) })
)

// MaskKeyLike masks what looks like a key although nobody has said that it is
// one, and the passwords in addresses.
func MaskKeyLike(text string) string {
	text = urlPasswords().ReplaceAllString(text, "${1}"+maskStart+"PASSWORD"+maskEnd+"@")
	return keyWords().ReplaceAllStringFunc(text, func(word string) string {
		// npm_config_registry begins as a key does, but has no digit.
		if hasKeyPrefix(word) && strings.ContainsAny(word, "0123456789") || isRandom(word) {
			return maskStart + "KEY" + maskEnd
		}
		return word
	})
}
