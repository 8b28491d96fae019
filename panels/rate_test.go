package panels

import (
	"strings"
	"testing"
	"time"

	"freegent/app/protocol"
)

func TestTheRateShowsWhileTheFirstReplyStreams(t *testing.T) {
	var rate liveRate
	now, status := time.Now(), &protocol.Status{}
	item := protocol.Item{ID: "1", Kind: protocol.ItemAssistant, Live: true}
	rate.apply(protocol.Event{Kind: protocol.EventItem, Item: &item}, now)
	rate.apply(protocol.Event{Kind: protocol.EventDelta, ID: "1", Text: strings.Repeat("word", 168)}, now.Add(2*time.Second))
	want(t, trafficPart(status, rate.perSecond).String(), "↓84/s")
	status.State, status.Usage.Input = protocol.Completed, 900
	want(t, strings.TrimSpace(statusBar(status, rate.perSecond, 40).String()), "no model · COMPLETED · ↓84/s · ctx 0")

	item.Live, status.Usage.Input, status.Usage.Output, status.Rate = false, 900, 170, 85
	rate.apply(protocol.Event{Kind: protocol.EventItem, Item: &item}, now.Add(2*time.Second))
	want(t, trafficPart(status, rate.perSecond).String(), "↑900 ↓170 85/s")
}
