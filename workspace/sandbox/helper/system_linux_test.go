package helper

import (
	"net"
	"slices"
	"testing"
)

func TestBothWaysFindAListener(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	if !slices.Contains(portsFromProc(), port) {
		t.Error("it is not in /proc")
	}
	if ports, err := portsFromNetlink(); err != nil {
		t.Skip("this kernel has no socket diagnostics: ", err)
	} else if !slices.Contains(ports, port) {
		t.Error("netlink does not list it")
	}
}

func BenchmarkNamespacesWork(b *testing.B) {
	for b.Loop() {
		namespacesWork()
	}
}

func BenchmarkListeningPorts(b *testing.B) {
	for b.Loop() {
		ListeningPorts()
	}
}
