package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A stored value is masked wherever it appears, so it must be long enough not to appear by chance.
const (
	minStored = 6
	// MaxStored is the longest value, in bytes.
	MaxStored = maxValueLength
)

// ErrValue is in the chain of the error for a value that can't be stored.
var ErrValue = errors.New("that value cannot be stored")

// Stored is a named value, and where it may be sent.
type Stored struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Hosts may begin with "*." and end with a port. Without one, only the scheme's own port is meant.
	Hosts []string `json:"hosts"`
}

// Describe checks a secret's name and hosts, and returns it without a value.
func Describe(name string, hosts []string) (Stored, error) {
	secret := Stored{Name: strings.ToUpper(name)}
	if name == "" || len(name) > maxNameLength || strings.Trim(secret.Name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		// It is not quoted: NAME=VALUE is the likeliest mistake.
		return Stored{}, fmt.Errorf("a secret's name is 1 to %d letters, digits and underscores, such as GITHUB_TOKEN", maxNameLength)
	}
	for _, given := range strings.FieldsFunc(strings.Join(hosts, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		host, ok := hostPattern(given)
		if !ok {
			return Stored{}, fmt.Errorf("%q is not a host: write it as api.example.com, *.example.com or localhost:8080", given)
		}
		if !slices.Contains(secret.Hosts, host) {
			secret.Hosts = append(secret.Hosts, host)
		}
	}
	if len(secret.Hosts) == 0 {
		return Stored{}, fmt.Errorf("%s needs at least one host that it may be sent to", secret.Name)
	}
	return secret, nil
}

// hostPattern also takes an address with nothing after its host.
func hostPattern(given string) (string, bool) {
	if !strings.Contains(given, "://") {
		given = "https://" + given
	}
	address, err := url.Parse(given)
	if err != nil || address.User != nil || len(address.RequestURI()) > 1 {
		return "", false
	}
	if _, err := strconv.ParseUint(cmp.Or(address.Port(), "0"), 10, 16); err != nil {
		return "", false
	}
	name, wild := strings.CutPrefix(hostName(address), "*.")
	_, err = netip.ParseAddr(name)
	isName := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
	if wild && (err == nil || !strings.Contains(name, ".")) || !isName && err != nil {
		return "", false
	}
	return authority(address), true
}

func hostName(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}

func authority(address *url.URL) string {
	port := address.Port()
	if address.Scheme == "https" && port == "443" || address.Scheme == "http" && port == "80" {
		port = ""
	}
	return strings.TrimSuffix(net.JoinHostPort(hostName(address), port), ":")
}

func (s *Stored) setValue(value string) error {
	s.Value = strings.TrimSpace(value)
	return checkValue(s.Value)
}

func checkValue(value string) error {
	switch {
	case len(value) < minStored || len(value) > MaxStored:
		return fmt.Errorf("%w: a secret is %d to %d bytes long", ErrValue, minStored, MaxStored)
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%w: a secret is one line of text", ErrValue)
	}
	return nil
}

// MayGoTo returns why the secret may not be sent to an address, or nil.
func (s Stored) MayGoTo(address *url.URL) error {
	host := authority(address)
	if !s.Covers(host) {
		return fmt.Errorf("%s may go only to %s, not to %s", s.Name, strings.Join(s.Hosts, ", "), host)
	}
	if ip, _ := netip.ParseAddr(hostName(address)); address.Scheme != "https" && hostName(address) != "localhost" && !ip.IsLoopback() {
		return fmt.Errorf("%s goes to %s only over https", s.Name, host)
	}
	return nil
}

// Covers reports whether host, written as in Hosts, is among the secret's.
func (s Stored) Covers(host string) bool {
	return slices.ContainsFunc(s.Hosts, func(pattern string) bool {
		suffix, wild := strings.CutPrefix(pattern, "*")
		return pattern == host || wild && strings.HasSuffix(host, suffix)
	})
}

// Find looks a secret up by its name, in any letter case.
func Find(all []Stored, name string) (Stored, bool) {
	if at := slices.IndexFunc(all, named(name)); at >= 0 {
		return all[at], true
	}
	return Stored{}, false
}

func named(name string) func(Stored) bool {
	return func(secret Stored) bool { return strings.EqualFold(secret.Name, name) }
}
