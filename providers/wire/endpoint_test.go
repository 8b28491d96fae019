package wire

import (
	"strings"
	"testing"
)

func TestAnEffortBecomesALevelThatTheModelTakes(t *testing.T) {
	for _, c := range []struct{ levels, effort, want string }{
		{"", "", ""}, {"low high", "", ""}, {"", "off", "none"}, {"none low", "off", "none"}, {"minimal low", "off", "minimal"},
		{"low high", "medium", "high"}, {"minimal low", "high", "low"}, {"on", "high", "high"},
	} {
		if got := (Endpoint{Efforts: strings.Fields(c.levels)}).Level(c.effort); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
