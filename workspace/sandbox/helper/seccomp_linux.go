package helper

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data, on little-endian machines.
const (
	atNumber = 0
	atArch   = 4
	atFamily = 16
	atType   = 24
	atProto  = 32

	foreignCalls = 0x40000000 // x32
	socketType   = 0xf        // the rest are flags
)

// filter is a seccomp program in which each test is followed by its verdict.
type filter []unix.SockFilter

func (f *filter) load(offset uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
}

func (f *filter) answer(verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict})
}

func (f *filter) when(test uint16, value, verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1})
	f.answer(verdict)
}

func (f *filter) unless(value, verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1})
	f.answer(verdict)
}

// filterCalls closes the ways out that neither namespaces nor Landlock cover:
// the kernel's key rings, virtual machine sockets, and at the Partial level
// every network protocol but TCP. io_uring goes too, as it bypasses the filter.
func filterCalls(level Level, view *View) error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil
	}
	const (
		allow   = unix.SECCOMP_RET_ALLOW
		missing = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
		refuse  = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
	)
	var f filter
	f.load(atArch)
	f.unless(arch, missing)
	f.load(atNumber)
	f.when(unix.BPF_JGE, foreignCalls, missing)
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP} {
		f.when(unix.BPF_JEQ, call, missing)
	}
	f.unless(unix.SYS_SOCKET, allow)
	f.load(atFamily)
	f.when(unix.BPF_JEQ, unix.AF_VSOCK, refuse)
	if level == Partial {
		f.when(unix.BPF_JEQ, unix.AF_NETLINK, allow)
		if view.Landlock >= LandlockSockets {
			f.when(unix.BPF_JEQ, unix.AF_UNIX, allow)
		}
		f = append(f, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.AF_INET, Jt: 2})
		f.unless(unix.AF_INET6, refuse)
		f.load(atType)
		f = append(f, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketType})
		f.unless(unix.SOCK_STREAM, refuse)
		f.load(atProto)
		f.when(unix.BPF_JGT, unix.IPPROTO_TCP, unix.SECCOMP_RET_ERRNO|uint32(unix.EPROTONOSUPPORT))
	}
	f.answer(allow)
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	// The flag keeps older kernels from slowing filtered programs down.
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
