package helper

import (
	"bufio"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ListeningPorts lists, in order, the TCP ports listened on in this process's network.
func ListeningPorts() []int {
	ports, err := portsFromNetlink()
	if err != nil {
		// Socket diagnostics are a module, which some kernels lack.
		ports = portsFromProc()
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// diagRequest is a netlink header followed by the kernel's inet_diag_req_v2.
type diagRequest struct {
	unix.NlMsghdr
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	_                [48]byte
}

func portsFromNetlink() (ports []int, err error) {
	const listening, atPort = 10, 4
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	netlink := os.NewFile(uintptr(fd), "netlink")
	defer netlink.Close()
	buffer := make([]byte, 8<<10)
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		request := diagRequest{Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << listening}
		request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
		if err := binary.Write(netlink, binary.NativeEndian, request); err != nil {
			return nil, err
		}
		for done := false; !done; {
			n, err := netlink.Read(buffer)
			if err != nil {
				return nil, err
			}
			replies, err := syscall.ParseNetlinkMessage(buffer[:n])
			if err != nil {
				return nil, err
			}
			for _, reply := range replies {
				switch kind := reply.Header.Type; {
				case kind == unix.SOCK_DIAG_BY_FAMILY:
					ports = append(ports, int(binary.BigEndian.Uint16(reply.Data[atPort:])))
				case kind == unix.NLMSG_DONE && binary.NativeEndian.Uint32(reply.Data) == 0:
					done = true
				default:
					return nil, unix.ENOTSUP
				}
			}
		}
	}
	return ports, nil
}

// portsFromProc takes milliseconds, as the kernel walks its table of all connections.
func portsFromProc() []int {
	const local, state, listening = 1, 3, "0A"
	var ports []int
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		eachRow(table, func(row string) bool {
			fields := strings.Fields(row)
			if len(fields) <= state || fields[state] != listening {
				return false // Listeners come first.
			}
			_, hex, _ := strings.Cut(fields[local], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			ports = append(ports, int(port))
			return true
		})
	}
	return ports
}

// UnixSockets lists the paths of the sockets in this process's network.
func UnixSockets() []string {
	var paths []string
	eachRow("/proc/net/unix", func(row string) bool {
		if _, path, ok := strings.Cut(row, " /"); ok {
			paths = append(paths, "/"+path)
		}
		return true
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// eachRow passes over the table's heading.
func eachRow(table string, visit func(row string) bool) {
	file, err := os.Open(table)
	if err != nil {
		return
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	rows.Scan()
	for rows.Scan() && visit(rows.Text()) {
	}
}
