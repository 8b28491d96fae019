package gateway

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net/http"
	"strings"

	"freegent/app/protocol"
)

// Credentials open a gateway. A client gives one of the two.
type Credentials struct{ Token, Password string }

// check refuses a token that can't stand in a header.
func (c Credentials) check() error {
	if strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return protocol.Usagef("--token must be printable ASCII without spaces; a --password may be any text")
	}
	return nil
}

func (c Credentials) header() string {
	if c.Token != "" {
		return "Bearer " + c.Token
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(":"+c.Password))
}

func (c Credentials) admit(r *http.Request) bool {
	if _, password, ok := r.BasicAuth(); ok {
		return sameSecret(c.Password, password)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && sameSecret(c.Token, token)
}

// sameSecret compares digests, so that its time shows not even the length.
func sameSecret(want, got string) bool {
	a, b := sha256.Sum256([]byte(want)), sha256.Sum256([]byte(got))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && want != ""
}

// CheckParticipant refuses a label that is not printable ASCII.
func CheckParticipant(name string) error {
	const maxLength = 64
	if len(name) > maxLength || strings.TrimSpace(name) == "" || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' }) {
		return protocol.Usagef("--participant must be 1 to %d characters of printable ASCII", maxLength)
	}
	return nil
}

// refuseOwnServer is checked by the client too, so that a key is never sent to be refused.
func refuseOwnServer(options protocol.Options) error {
	if options.APIKey != "" || options.APIURL != "" {
		return protocol.Usagef("--api-key and --api-url can't be used with a gateway on the network, which has its own: leave them out, or pass --local")
	}
	return nil
}
