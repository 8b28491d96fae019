package sandbox

import (
	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

// InForce returns the mode that this system can enforce when chosen is asked
// for. If that is a weaker one, missing says what does not hold.
func InForce(chosen policy.Mode) (mode policy.Mode, missing string) {
	if chosen == policy.Off {
		return chosen, ""
	}
	switch level := LevelFor(chosen); {
	case level == helper.None:
		return policy.Off, "This system allows no sandbox, so commands have your full access to files, credentials and the network."
	case level != helper.Partial || chosen == policy.Partial:
		return chosen, ""
	}
	missing = "This system refuses user namespaces, so the sandbox is partial: changes to git's hooks and config and to .freegent/ " +
		"are only undone after a command, and commands could change the modes of your files and reach "
	if helper.LandlockVersion() < helper.LandlockTCP {
		return policy.Partial, missing + "any host."
	}
	return policy.Partial, missing + "any host on ports from 1024 up."
}

// OwnTmp reports whether commands get a /tmp of their own in mode.
func OwnTmp(mode policy.Mode) bool { return LevelFor(mode) == helper.Namespaces }
