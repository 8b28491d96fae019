package helper

import (
	"slices"
	"strings"
	"testing"

	"freegent/workspace/policy"
)

func TestTheSeatbeltProfilePutsDeeperRulesLastAndNamesOutside(t *testing.T) {
	const root = `/data/w") (allow default`
	argv := seatbeltCommand(&View{
		Bounds: policy.Bounds{Root: root, Writable: []string{root}, Guarded: []string{root + "/.git/hooks"}, Hidden: []string{"/data"}},
		Closed: []int{5432, 6379}, Open: []int{6379},
	})
	profile := argv[slices.Index(argv, "-p")+1]
	if strings.Contains(profile, "allow default") || strings.Count(profile, "(") != strings.Count(profile, ")") || strings.Contains(profile, "6379") {
		t.Fatal(profile)
	}
	for _, arg := range argv {
		if name, path, ok := strings.Cut(arg, "=/"); ok {
			profile = strings.ReplaceAll(profile, `(param "`+name+`")`, strings.Replace("/"+path, root, "ROOT", 1))
		}
	}
	rest := profile
	for _, rule := range []string{
		"(deny default)",
		"(deny file-read-data file-write* (subpath /data))",
		"(allow file-read* file-read-data (subpath ROOT))",
		"(allow file-write* (subpath ROOT))",
		"(deny file-write* (subpath ROOT/.git/hooks))",
		"(deny file-write-unlink (literal ROOT/.git))",
		`(deny network-outbound (remote ip "localhost:5432"))`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, rule); !found {
			t.Fatalf("%s is missing or out of order in\n%s", rule, profile)
		}
	}
}
