package panels

import (
	"context"
	"errors"
	"testing"

	"freegent/app/protocol"
)

// enginesByID gives a window the engine of the session that it resumes.
type enginesByID map[string]*fakeEngine

func (engines enginesByID) Connect(ctx context.Context, options protocol.Options) (protocol.Conn, error) {
	if engine := engines[options.Resume]; engine != nil {
		return engine.Connect(ctx, options)
	}
	return nil, errors.New("there is no session " + options.Resume)
}

// reattach finds three sessions left open, of which the last is gone by the time it is opened.
func reattach(t *testing.T) (r *rig, second *fakeEngine) {
	first, second := newFakeEngine(), newFakeEngine()
	first.reply(protocol.ListDetached, protocol.Reply{Sessions: []protocol.SessionInfo{{ID: "a"}, {ID: "b"}, {ID: "gone"}}})
	first.status.Title, second.status.Title = "parser", "docs"
	busy(&second.status)
	r = watch(launch(t, Config{Engine: enginesByID{"": first, "b": second}, Lasting: true, Reattach: true}, 80, 24, ""), first)
	r.see("1 parser  2 docs ●", "there is no session gone", "!3 new")
	want(t, r.command(protocol.OpenSession, 1).Text, "a")
	return r, second
}

func TestOnlyQuittingDismissesTheSessions(t *testing.T) {
	for keys, dismissed := range map[string]int{"/detach\r": 0, "/exit\rd": 0, "/exit\ry": 2} {
		r, second := reattach(t)
		r.send(keys)
		want(t, r.waitForEnd(), nil)
		want(t, len(r.engine.got(protocol.Dismiss))+len(second.got(protocol.Dismiss)), dismissed)
	}
}
