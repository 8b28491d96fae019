package helper

import (
	"errors"
	"os"
	"testing"
)

func TestNoCommandStartsOnceFreegentIsGone(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ours, theirs, err := socketPair()
	check(err)
	sender, err := newLink(ours)
	check(err)
	receiver, err := newLink(theirs)
	check(err)
	defer receiver.conn.Close()
	output, err := os.Create(t.TempDir() + "/output")
	check(err)
	defer output.Close()

	check(sender.send(message{Op: opRun, Argv: []string{"/nonexistent"}, View: &View{}, files: []*os.File{output}}))
	check(sender.conn.Close())
	request, err := receiver.receive()
	check(err)
	defer closeAll(request.files)
	s := &server{link: receiver, level: None}
	if err := s.run(request); !errors.Is(err, ErrGone) {
		t.Errorf("got %v, want no attempt to start it", err)
	}
	s.spawner.retire()
}
