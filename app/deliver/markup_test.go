package deliver

import (
	"cmp"
	"testing"
)

func TestChatMarkup(t *testing.T) {
	for markdown, want := range map[string]string{
		"## The **plan** ##\r\nnext":                      "*The plan*\r\nnext",
		"# In C#":                                         "*In C#*",
		"**Done:** *one*, ~~two~~, ***three***":           "*Done:* _one_, ~two~, *_three_*",
		"**a** and **b *c* d**":                           "*a* and *b _c_ d*",
		"* one\n  * **`two`**":                            "- one\n  - *`two`*",
		"[the page](https://example.test/a_(b)) is there": "the page (https://example.test/a_(b)) is there",
		"**https://example.test**":                        "*https://example.test*",
		"```go\n# **kept**\n```\nafter":                   "```\n# **kept**\n```\nafter",
		"~~~\nopen":                                       "```\nopen\n```\n",
		"`**code**` and ``a ` *b*``":                      "",
		"2*3*4, a**b**c, 2 * 3 * 4, #12, __init__.py":     "",
		"*.go and src/**/*.ts, or **/x and y/**":          "",
		"````\n```\ninner\n```\n````\n":                   "",
	} {
		if got := chatMarkup(markdown); got != cmp.Or(want, markdown) {
			t.Errorf("%q became %q", markdown, got)
		}
	}
}
