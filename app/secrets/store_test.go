package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestAStoredSecretGoesOnlyToItsHosts(t *testing.T) {
	stored, err := Store{"testdata"}.List()
	if err != nil || len(stored) != 1 || stored[0].Value != "not a real value" {
		t.Fatal(stored, err)
	}
	for address, allowed := range map[string]bool{
		"https://api.example.com/x": true, "https://API.example.com.:443": true, "https://a.b.example.org": true,
		"http://localhost:8080": true, "http://[::1]:9000": true,
		"http://api.example.com": false, "https://api.example.com:8443": false, "https://example.org": false,
		"https://notexample.org": false, "https://api.example.com.example.net": false, "https://api.example.com@example.net": false,
		"http://localhost:8081": false, "http://localhost": false,
	} {
		parsed, _ := url.Parse(address)
		if err := stored[0].MayGoTo(parsed); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestHostsAreReadAsPeopleWriteThem(t *testing.T) {
	secret, err := Describe("token", []string{"https://API.example.com/", "api.example.com:443, *.example.org", "http://localhost:8080"})
	if got := fmt.Sprint(secret.Name, secret.Hosts); err != nil || got != "TOKEN[api.example.com *.example.org localhost:8080]" {
		t.Error(got, err)
	}
	for _, host := range []string{"", "*", "*.com", "a*.example.com", "example.com/api", "me@example.com", "example.com:99999", "exämple.com"} {
		if secret, err := Describe("TOKEN", []string{host}); err == nil {
			t.Errorf("%q was taken as %v", host, secret.Hosts)
		}
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	store := Store{t.TempDir() + "/data"}
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := store.Put(Stored{Name: fmt.Sprint("KEY", i), Hosts: []string{"example.com"}}, "a long value"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if stored, err := store.List(); len(stored) != 8 {
		t.Error(len(stored), err)
	}
}

func TestAStoreThatCannotBeReadIsNotOverwritten(t *testing.T) {
	for content, cause := range map[string]string{`{"version":2,"secrets":7}`: "later freegent", `{"version":1,"secr`: "damaged", `{"version":1,"secrets":[{"name":"A"}]}`: "damaged"} {
		store := Store{t.TempDir()}
		if err := os.WriteFile(store.Path(), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := store.Put(Stored{Name: "KEY"}, "a long value")
		if after, _ := os.ReadFile(store.Path()); err == nil || !strings.Contains(err.Error(), cause) || string(after) != content {
			t.Errorf("%s: %v, and now %s", content, err, after)
		}
	}
}

func TestEchoesAreMasked(t *testing.T) {
	inJSON := func(text string) string { quoted, _ := json.Marshal(text); return string(quoted[1 : len(quoted)-1]) }
	escapes := []func(string) string{
		func(text string) string { return text }, url.QueryEscape, url.PathEscape, inJSON, html.EscapeString,
		func(text string) string { return url.QueryEscape(url.PathEscape(text)) },
		func(text string) string { return inJSON(inJSON(text)) },
		func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) },
		func(text string) string { return strings.Trim(strconv.QuoteToASCII(text+"."), `"`) },
	}
	encodings := []func([]byte) string{func(data []byte) string { return string(data) }, hex.EncodeToString, base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-cZ25%\\"&;/+<é][a-cZ25%\\"&;/+<é ]{8,20}[a-cZ25%\\"&;/+<é]`).Draw(t, "value")
		before := rapid.StringMatching(`:{0,4}`).Draw(t, "before")
		escape, encode := rapid.SampledFrom(escapes).Draw(t, "escape"), rapid.SampledFrom(encodings).Draw(t, "encoding")
		m := NewMasker("")
		m.AddStored(Stored{Name: "KEY", Value: value})
		masked := m.Mask("( " + escape(encode([]byte(before+value))) + " )")
		// What is left is the brackets, the colons and any padding.
		if left := strings.Replace(masked, "[masked:KEY]", "", 1); left == masked || len(left) > 4+5*len(before)+11 || m.Mask(masked) != masked {
			t.Fatalf("%q", masked)
		}
	})
}
