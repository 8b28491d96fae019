package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Descendants returns the processes below one, parents first.
func Descendants(pid int) (found []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // The thread may have ended.
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			found = append(append(found, child), Descendants(child)...)
		}
	}
	return found
}

// Memory adds up the megabytes that processes hold, counting shared pages once.
func Memory(pids ...int) (total float64) {
	for _, pid := range pids {
		total += megabytes(pid, "smaps_rollup", "Pss")
	}
	return total
}

// PeakMemory is the most megabytes that a process has held.
func PeakMemory(pid int) float64 { return megabytes(pid, "status", "VmHWM") }

func megabytes(pid int, file, field string) (size float64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	_, _ = fmt.Sscan(rest, &size)
	return size * 1024 / 1e6
}
