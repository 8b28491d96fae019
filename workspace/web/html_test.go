package web

import (
	"net/url"
	"strings"
	"testing"
)

var pageAddress = &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/start"}

const page = `<!doctype html><title>The  manual</title><style>p{}</style><script>run()</script>
<nav><ul><li><a href="/">Home</a></ul></nav>
<h1>Start <a href="#start"></a></h1><p>One
  <b> two </b><i>three</i>, <code>a &lt; b</code>.<br>See <a href="next?x=1">the next</a><a href="/x"></a>.</p>
<p hidden>No</p><noscript>Without scripts</noscript>
<ol start=3><li><p>Third</p><ul><li>Inner<li></ul><li>Fourth<pre class="language-go">if x {
	y()

}</pre></ol>
<blockquote><p>Said</p></blockquote>
<table><tr><th>Key<th>Does<tr><td><p>q</p><td><tr><td>x<sup>2</sup><td><img alt="A plot" src="data:image/png;base64,AAAA"></table>`

func TestAPageReadsLikeMarkdown(t *testing.T) {
	want := strings.ReplaceAll(`Title: The manual

# Start

One **two** three, 'a < b'.
See [the next](https://example.com/docs/next?x=1).

Without scripts

3. Third

   - Inner
4. Fourth

   '''go
   if x {
   	y()
   
   }
   '''

> Said

| Key | Does |
|---|---|
| q | |
| x^2 | ![A plot]() |

Navigation:

- [Home](https://example.com/)`, "'", "`")
	if got := pageText(page, pageAddress); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func FuzzPageText(f *testing.F) {
	f.Add(page)
	f.Add(strings.Repeat("<ul><li>x", 200))
	f.Add(strings.Repeat("<table><tr><td>x", 100))
	f.Add(strings.Repeat("<div>", 5000))
	f.Fuzz(func(t *testing.T, source string) {
		if text := pageText(source, pageAddress); len(text) > 100*len(source)+100 {
			t.Errorf("%d bytes became %d", len(source), len(text))
		}
	})
}

func BenchmarkPageText(b *testing.B) {
	source := strings.Repeat(page, 500)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		pageText(source, pageAddress)
	}
}
