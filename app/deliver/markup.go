package deliver

import (
	"regexp"
	"strings"
	"sync"
)

var (
	heading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}#{1,6}[ \t]+(\S.*?)(?:[ \t]+#+)?\s*$`) })
	bullet  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([ \t]*)\* `) })
	// inline finds code and addresses too, so that the marks inside them are left alone.
	inline = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("``.+?``|`[^`]+`" +
			`|!?\[([^\[\]]*)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|https?://[^\s*]+` +
			`|\B\*\*\*([^\s*](?:[^*]*[^\s*])?)\*\*\*\B|\B\*\*([^\s*/](?:(?:[^*]|\*[^*])*?[^\s*])?)\*\*\B` +
			`|\B\*([\pL\pN](?:[^*]*[^\s*/])?)\*\B|~~([^\s~](?:[^~]*[^\s~])?)~~|\*{2,}`)
	})
)

// The groups of inline.
const (
	linkText = iota + 1
	linkAddress
	boldItalic
	bold
	italic
	struck
)

// chatMarkup turns Markdown into what Slack and WhatsApp both read: *bold*, _italic_,
// ~struck~, and fences without a language. It changes marks alone, and leaves what it
// does not know as written. A link shows its address, which a label could belie.
func chatMarkup(markdown string) string {
	var out strings.Builder
	for _, b := range blocks(markdown) {
		if b.fence != "" {
			out.WriteString(plainFences(b))
			continue
		}
		for line := range strings.Lines(b.body) {
			text := strings.TrimRight(line, "\r\n")
			if title := heading().FindStringSubmatch(text); title != nil {
				out.WriteString("*" + restyle(title[1], "") + "*")
			} else {
				out.WriteString(restyle(bullet().ReplaceAllString(text, "$1- "), "*"))
			}
			out.WriteString(line[len(text):])
		}
	}
	return out.String()
}

func plainFences(b block) string {
	const fence = "```"
	if strings.Contains(b.body, fence) {
		return b.text()
	}
	return fence + "\n" + strings.TrimSuffix(b.body, "\n") + "\n" + fence + "\n"
}

// restyle marks bold text with strong, which is empty inside what is bold already.
func restyle(text, strong string) string {
	var out strings.Builder
	done := 0
	for _, at := range inline().FindAllStringSubmatchIndex(text, -1) {
		group := func(number int) string { return text[max(0, at[2*number]):max(0, at[2*number+1])] }
		styled := group(0)
		switch label, address := group(linkText), group(linkAddress); {
		case address != "" && (label == "" || label == address):
			styled = address
		case address != "":
			styled = restyle(label, strong) + " (" + address + ")"
		case group(boldItalic) != "":
			styled = strong + "_" + group(boldItalic) + "_" + strong
		case group(bold) != "":
			styled = strong + restyle(group(bold), "") + strong
		case group(italic) != "":
			styled = "_" + group(italic) + "_"
		case group(struck) != "":
			styled = "~" + restyle(group(struck), strong) + "~"
		}
		out.WriteString(text[done:at[0]] + styled)
		done = at[1]
	}
	return out.String() + text[done:]
}
