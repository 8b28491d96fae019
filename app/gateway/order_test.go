package gateway

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStopKeepsItsPlaceAmongSlowMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var o order
		var all sync.WaitGroup
		ended := make(chan string, 4)
		for at, name := range []string{"send", "abort", "send", "answer"} {
			place := o.join(name)
			all.Go(func() {
				place.wait()
				time.Sleep([]time.Duration{time.Second, 100 * time.Millisecond, 0, 0}[at])
				ended <- name
				close(place.done)
			})
		}
		all.Wait()
		if got := []string{<-ended, <-ended, <-ended, <-ended}; !slices.Equal(got, []string{"answer", "send", "abort", "send"}) {
			t.Errorf("they ended as %q", got)
		}
	})
}
