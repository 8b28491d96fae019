package helper

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

func processes() []process {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	var all []process
	for _, name := range names {
		id, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		const state, parent, session, threads = 0, 1, 3, 17
		// A process whose first thread has ended shows as a zombie while the others run.
		if fields := statFields(name); len(fields) > threads && (fields[state] != "Z" || fields[threads] != "1") {
			p := process{id: id}
			p.parent, _ = strconv.Atoi(fields[parent])
			p.session, _ = strconv.Atoi(fields[session])
			all = append(all, p)
		}
	}
	return all
}

// statFields returns what follows the name in a process's stat file.
func statFields(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func environment(pid int) []byte {
	block, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return block
}

// EraseFromProc overwrites secrets in the arguments and environment that this
// process was started with, which any command of the same user can read in /proc.
func EraseFromProc(secrets []string) {
	const argumentsStart, environmentEnd = 45, 48
	fields := statFields("self")
	memory, err := os.OpenFile("/proc/self/mem", os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer memory.Close()
	if len(fields) <= environmentEnd {
		return
	}
	start, _ := strconv.ParseInt(fields[argumentsStart], 10, 64)
	end, _ := strconv.ParseInt(fields[environmentEnd], 10, 64)
	block := make([]byte, max(end-start, 0))
	if _, err := memory.ReadAt(block, start); err != nil {
		return
	}
	for _, secret := range secrets {
		block = bytes.ReplaceAll(block, []byte(secret), bytes.Repeat([]byte("*"), len(secret)))
	}
	_, _ = memory.WriteAt(block, start) // Some kernels forbid it. Output is masked regardless.
}
