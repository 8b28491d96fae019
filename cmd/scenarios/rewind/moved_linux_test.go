package rewind

import (
	"os"
	"testing"
	"time"

	"freegent/providers/mockmodel"
)

func TestAFileFromAnotherMountIsNotRemovedUnasked(t *testing.T) {
	elsewhere, err := os.MkdirTemp("/dev/shm", "")
	if err != nil {
		t.Skip("there is no second file system:", err)
	}
	t.Cleanup(func() { os.RemoveAll(elsewhere) })
	for _, name := range []string{"/notes", "/template"} {
		if err := os.WriteFile(elsewhere+name, []byte(name), 0o644); err != nil {
			t.Fatal(err)
		}
		_ = os.Chtimes(elsewhere+name, time.Time{}, time.Now().Add(-time.Hour))
	}
	p := newProject(t, shell("cp -p "+elsewhere+"/template t && mv t copied"), shell("echo 1 > new\nmv "+elsewhere+"/notes ."), mockmodel.Text("Done."))
	p.Agent("-m", "fetch my notes").WantExit(0)
	p.Run("sessions", "rewind").WantExit(1).WantStdout("removed   copied", "removed   new", "notes: was moved here")
	p.WantFile("notes", "/notes")
	p.Run("sessions", "rewind", "--force").WantExit(0)
	p.WantNoFile("notes")
}
