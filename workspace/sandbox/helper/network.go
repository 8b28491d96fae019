package helper

import (
	"net"
	"os"
	"slices"
	"strconv"
	"time"
)

// portsInterval is how soon a new server is forwarded. Nothing is polled while
// no command is alive.
const portsInterval = 200 * time.Millisecond

// DialLoopback connects to port on either of this process's loopback addresses.
func DialLoopback(port int) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 10 * time.Second}
	conn, err := dialer.Dial("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		if conn, err6 := dialer.Dial("tcp", "[::1]:"+strconv.Itoa(port)); err6 == nil {
			return conn, nil
		}
	}
	return conn, err
}

func dial(port int) (*os.File, error) {
	conn, err := DialLoopback(port)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.(*net.TCPConn).File()
}

// listen takes both loopback addresses, which are all that this network has.
func listen(port int) (*os.File, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{Port: port})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return listener.File()
}

// watchPorts arranges the next look at the listening ports.
func (s *server) watchPorts() {
	if s.level != Namespaces {
		return
	}
	s.watching.Lock()
	defer s.watching.Unlock()
	if s.watch != nil {
		s.watch.Reset(portsInterval)
		return
	}
	s.watch = time.AfterFunc(portsInterval, func() {
		if s.isAlive() {
			s.reportPorts(true)
			s.watchPorts()
		}
	})
}

func (s *server) reportPorts(alive bool) {
	if s.level != Namespaces {
		return
	}
	s.watching.Lock()
	defer s.watching.Unlock()
	var ports []int
	if alive {
		ports = ListeningPorts()
	}
	if !slices.Equal(ports, s.ports) {
		s.ports = ports
		_ = s.link.send(message{Op: opListening, Ports: ports}) // A broken link ends serve.
	}
}
