package panels

import (
	"time"

	"freegent/app/protocol"
)

// liveRate estimates the tokens a second of a reply while it streams. Servers
// give their count only at its end.
type liveRate struct {
	// id is the item that is being written.
	id    string
	began time.Time
	bytes int
	// perSecond is zero until there is enough to tell by.
	perSecond float64
}

func (r *liveRate) apply(event protocol.Event, now time.Time) {
	const bytesPerToken, leastTime = 4, 500 * time.Millisecond
	switch item := event.Item; {
	case event.Kind == protocol.EventDelta && event.ID == r.id:
		r.bytes += len(event.Text)
		if took := now.Sub(r.began); took >= leastTime {
			r.perSecond = float64(r.bytes) / bytesPerToken / took.Seconds()
		}
	case item != nil && item.Live && (item.Kind == protocol.ItemAssistant || item.Kind == protocol.ItemReasoning):
		*r = liveRate{id: item.ID, began: now}
	case item != nil && item.ID == r.id, event.Kind == protocol.EventRemove && event.ID == r.id, event.Kind == protocol.EventReset:
		*r = liveRate{}
	}
}
