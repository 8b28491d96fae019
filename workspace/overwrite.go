package workspace

import "os"

// Overwrite changes a file in place. It writes what lies past the old end first,
// so that a full disk stops it before any old byte is gone.
func Overwrite(file *os.File, before, after []byte) error {
	shared := min(len(before), len(after))
	_, err := file.WriteAt(after[shared:], int64(shared))
	if err == nil {
		if _, err = file.WriteAt(after[:shared], 0); err != nil {
			_, _ = file.WriteAt(before[:shared], 0)
		}
	}
	if err != nil {
		_ = file.Truncate(int64(len(before)))
		return err
	}
	return file.Truncate(int64(len(after)))
}
