package workspace

import (
	"os"
	"strconv"
)

// BackupName returns the first of PATH.bak, PATH.bak2 and so on that is free.
func BackupName(path string) string {
	name := path + ".bak"
	for number := 2; ; number++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = path + ".bak" + strconv.Itoa(number)
	}
}

// BackUp copies a file to its BackupName, durably and for its owner alone.
func BackUp(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	name := BackupName(path)
	return name, ReplaceFile(name, data, 0o600, true)
}
