package helper

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"freegent/workspace/policy"
)

// seatbeltBase denies by default. It names few Mach services, and neither the
// key chain nor the ones that open applications.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.cfprefsd.daemon")
  (global-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.trustd.agent"))
(allow file-read*)
(deny file-read-data (regex #"^/dev/(r?disk|ttys)"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read-data file-write-data file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltCommand is what goes before a command on macOS. Paths are passed as
// parameters, so that no name can become part of the profile. The last rule
// that matches counts.
func seatbeltCommand(view *View) []string {
	argv := []string{"/usr/bin/sandbox-exec"}
	parameter := func(path string) string {
		name := "P" + strconv.Itoa(len(argv)/2)
		argv = append(argv, "-D", name+"="+path)
		return `(param "` + name + `")`
	}
	type rule struct{ path, format string }
	var rules []rule
	add := func(format string, paths ...string) {
		for _, path := range paths {
			rules = append(rules, rule{path, format})
		}
	}
	add("(allow file-read* file-read-data (subpath %s))", view.Root)
	add("(allow file-write* (subpath %s))", view.Writable...)
	add("(allow network-bind (local unix-socket (subpath %s)))", view.Writable...)
	add("(allow network-outbound (remote unix-socket (subpath %s)))", view.Sockets...)
	add("(deny file-write* (subpath %s))", view.Guarded...)
	add("(deny file-read-data file-write* (subpath %s))", view.Hidden...)
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(a.path, b.path) })

	// Renaming a folder would carry what is protected out from under its rule.
	var pinned []string
	for _, path := range slices.Concat(view.Guarded, view.Hidden) {
		for dir := filepath.Dir(path); dir != "/" && policy.WithinAny(dir, view.Writable); dir = filepath.Dir(dir) {
			pinned = append(pinned, dir)
		}
	}
	slices.Sort(pinned)
	add("(deny file-write-unlink (literal %s))", slices.Compact(pinned)...)

	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	for _, rule := range rules {
		fmt.Fprintf(&profile, rule.format+"\n", parameter(rule.path))
	}
	for _, port := range view.Closed {
		if !slices.Contains(view.Open, port) {
			fmt.Fprintf(&profile, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
	return append(argv, "-p", profile.String(), "--")
}
