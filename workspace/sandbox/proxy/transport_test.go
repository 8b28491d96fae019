package proxy

import (
	"context"
	"net/netip"
	"testing"

	"freegent/workspace/policy"
)

// No connection is made here: the check is given the addresses.
func TestANameLeadsIntoAPrivateNetworkOnlyOnAsking(t *testing.T) {
	for address, want := range map[string]string{
		"10.1.2.3:80": "10.1.2.3", "[::ffff:192.168.1.1]:80": "192.168.1.1", "[fd00::1]:80": "fd00::1", "100.64.0.1:80": "100.64.0.1",
		"127.0.0.1:81": "81", "0.0.0.0:82": "82", "192.0.2.1:80": "",
	} {
		asked := ""
		r := Transport(Rules{Getenv: func(string) string { return "" }, Allow: func(_ context.Context, _ policy.Kind, target string) error {
			asked = target
			return nil
		}}).(transport)
		if err := r.checkAddress(t.Context(), "example.com", netip.MustParseAddrPort(address)); err != nil || asked != want {
			t.Errorf("%s: asked about %q, %v", address, asked, err)
		}
	}
}
