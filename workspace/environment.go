package workspace

import (
	"slices"
	"strings"
)

// Getenv looks a variable up in a session's KEY=VALUE pairs, which under a
// gateway are not this process's. The last one counts, as it does for a command.
func Getenv(environment []string, variable string) string {
	for _, pair := range slices.Backward(environment) {
		if name, value, _ := strings.Cut(pair, "="); name == variable {
			return value
		}
	}
	return ""
}
