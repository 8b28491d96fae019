package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox"
)

func (d *Doctor) sandbox(context.Context) []Finding {
	settings := d.Config.Settings().Sandbox
	chosen := policy.Mode(cmp.Or(d.Options.Sandbox, settings.Mode))
	if chosen == policy.Off {
		return []Finding{{
			Level: Warning, Text: "it is turned off, so commands have your full access to files, credentials and the network",
			Cure: "To turn it on, run `freegent config set sandbox.mode workspace`.",
		}}
	}
	inForce, missing := sandbox.InForce(chosen)
	if missing == "" {
		return []Finding{Finef("this system enforces %s", inForce)}
	}
	return []Finding{{
		Level: Warning, Text: strings.TrimSuffix(missing, "."),
		Cure: fmt.Sprintf("%s Or accept it with `freegent config set sandbox.mode %s`.", strengthen(), inForce),
	}}
}

// strengthen says what keeps this system from the full sandbox, as far as it shows.
func strengthen() string {
	is := func(setting, value string) bool {
		text, _ := os.ReadFile("/proc/sys/" + setting)
		return strings.TrimSpace(string(text)) == value
	}
	switch {
	case runtime.GOOS == "darwin":
		return "Run freegent outside any other sandbox, where /usr/bin/sandbox-exec works."
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "AppArmor restricts user namespaces: `freegent docs sandbox is partial` has the rule that allows them."
	case is("kernel/unprivileged_userns_clone", "0"):
		return "Allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`."
	case is("user/max_user_namespaces", "0"):
		return "Allow user namespaces with `sudo sysctl user.max_user_namespaces=15000`."
	}
	return "It needs user namespaces, which containers often refuse, and Landlock (Linux 5.13)."
}
