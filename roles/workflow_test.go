package roles

import (
	"strings"
	"testing"
)

func TestDeeplyNestedWorkflowIsRefusedUnparsed(t *testing.T) {
	for _, deep := range []string{strings.Repeat("a.", 100_000) + "a = 1", "a = " + strings.Repeat("{a=", 60_000), "[" + strings.Repeat("a.", 100_000) + "a]"} {
		set := loadOne(t, "x.toml", "[[step]]\n"+deep)
		if problem, _ := set.Problem("x"); problem.Line != 2 || !strings.Contains(problem.Cause, "nested too deeply") {
			t.Errorf("%.20s gave %.200v", deep, problem)
		}
	}
	if set := loadOne(t, "x.toml", "[[step]]\nprompt = '"+strings.Repeat("Look. [{ ", 200)+"'"); len(set.Problems) > 0 {
		t.Error(set.Problems)
	}
}
