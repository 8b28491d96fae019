package gateway

import (
	"time"

	"freegent/app/protocol"
)

const (
	// headStart is how long a command runs before the next may start. One that
	// takes longer may be waiting for a person, or for that very command.
	headStart = 20 * time.Millisecond
	// stopPatience is headStart for a message with a stop behind it. On a busy
	// machine the stop would otherwise miss the turn that it was meant for.
	stopPatience = 5 * time.Second
)

// order starts commands in the order in which they came. Messages never
// overtake one another, however long one takes.
type order struct {
	last *place
	// lastMessage may also be a stop, so that it never hits the message after it.
	lastMessage *place
}

type place struct {
	after, afterMessage *place
	message             bool
	// began may be read once started is closed.
	began         time.Time
	started, done chan struct{}
}

func (o *order) join(name string) *place {
	p := &place{after: o.last, message: name == protocol.Send, started: make(chan struct{}), done: make(chan struct{})}
	if slash, _ := protocol.FindSlash(name); p.message || slash.Name == "stop" || slash.Name == "break" {
		p.afterMessage, o.lastMessage = o.lastMessage, p
	}
	o.last = p
	return p
}

func (p *place) wait() {
	p.after.follow(headStart)
	p.afterMessage.follow(headStart)
	// A message that is stuck must not hold up the answer that would free it.
	p.began = time.Now()
	close(p.started)
	if !p.message {
		p.afterMessage.follow(stopPatience)
	} else if p.afterMessage != nil {
		<-p.afterMessage.done
	}
	p.after, p.afterMessage = nil, nil
}

// follow waits until a command, if there is one, has ended or is that old.
func (p *place) follow(age time.Duration) {
	if p == nil {
		return
	}
	<-p.started
	select {
	case <-p.done:
	case <-time.After(time.Until(p.began.Add(age))):
	}
}
