package gateway

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
)

// processVariables are read by libraries from the process's own environment,
// so that a client can't bring its own values to a gateway.
const processVariables = `HOME XDG_CONFIG_HOME TZ SSL_CERT_FILE SSL_CERT_DIR
	HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy`

// Traits are what all the sessions of one process have in common, by name. A
// gateway whose traits are a client's own gives the result that it would get alone.
type Traits map[string]string

// OwnTraits returns this process's. No other goroutine may be creating files.
func OwnTraits(version string) Traits {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	traits := Traits{"version of freegent": version, "umask": fmt.Sprintf("%03o", mask)}
	for name := range strings.FieldsSeq(processVariables) {
		traits[name] = strings.ToValidUTF8(os.Getenv(name), "?")
	}
	return traits
}

// Differences names the traits that other lacks.
func (t Traits) Differences(other Traits) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return t[name] == other[name] })
}

// BackgroundEnvironment is the part of this process's environment that a
// gateway needs for itself. It has no key and names no project.
func BackgroundEnvironment() []string {
	needed := strings.Fields(processVariables + " XDG_STATE_HOME XDG_DATA_HOME XDG_CACHE_HOME GORACE")
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(needed, name)
	})
}
