package panels

import (
	"fmt"
	"slices"
	"time"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// statusBar draws the top row, without its least useful parts if it must.
func statusBar(status *protocol.Status, liveRate float64, width int) style.Line {
	const role, model, state, traffic, context, cost, sandbox = 0, 1, 2, 3, 4, 5, 6
	parts := []style.Line{
		role:    label(status.Role, style.Accent|style.Bold),
		model:   modelPart(status),
		state:   statePart(status),
		traffic: trafficPart(status, liveRate),
		context: contextPart(status),
		sandbox: sandboxPart(status.Sandbox),
	}
	if status.Usage.Cost > 0 {
		parts[cost] = styled(dollars(status.Usage.Cost), style.Muted)
	}
	if liveRate >= 1 && dotted(parts...).Width()+2 > width {
		parts[traffic] = trafficPart(&protocol.Status{}, liveRate) // the rate alone
	}
	leastUseful := []int{traffic, cost, sandbox, role, context, model}
	if status.Sandbox != "workspace" {
		// A sandbox that is not the usual one is worth knowing about.
		leastUseful = []int{traffic, cost, role, context, model, sandbox}
	}
	for _, drop := range leastUseful {
		over := dotted(parts...).Width() + 2 - width
		if over <= 0 {
			break
		}
		const shortestModel = 16
		if room := parts[model].Width() - over; drop != traffic && room >= shortestModel {
			parts[model] = parts[model].Clip(room)
			break
		}
		parts[drop] = nil
	}
	return slices.Insert(dotted(parts...), 0, style.Span{Text: " "}).Clip(width).Pad(width, style.Plain).Under(style.OnBar)
}

func modelPart(status *protocol.Status) style.Line {
	if status.Model == "" {
		return styled("no model", style.Warning)
	}
	if status.Effort != "" && status.Effort != "off" {
		return join(label(status.Model, style.Plain), label(" "+status.Effort, style.Muted))
	}
	return label(status.Model, style.Plain)
}

func statePart(status *protocol.Status) style.Line {
	switch {
	case status.Offline:
		return styled("reconnecting…", style.Error|style.Bold)
	case status.Question != nil:
		return styled(string(protocol.InputRequired), style.Warning|style.Bold)
	case status.Busy():
		return join(label(string(status.State), style.Success|style.Bold), styled(" "+clock(time.Since(status.TurnStarted)), style.Success))
	case status.State == protocol.Completed:
		return styled(string(status.State), style.Success)
	}
	return label(string(status.State), style.Muted)
}

func trafficPart(status *protocol.Status, liveRate float64) style.Line {
	usage := status.Usage
	switch live := "↓" + tokens(int(liveRate)) + "/s"; {
	case liveRate >= 1 && usage.Input == 0:
		return styled(live, style.Muted)
	case liveRate >= 1:
		return styled("↑"+tokens(usage.Input)+" "+live, style.Muted)
	case usage.Input+usage.Output == 0:
		return nil
	}
	text := "↑" + tokens(usage.Input) + " ↓" + tokens(usage.Output)
	if status.Rate >= 1 {
		text += " " + tokens(int(status.Rate)) + "/s"
	}
	return styled(text, style.Muted)
}

func contextPart(status *protocol.Status) style.Line {
	if status.Window == 0 {
		return styled("ctx "+tokens(status.Context), style.Muted)
	}
	look := style.Muted
	switch percent := status.Context * 100 / status.Window; {
	case percent >= 90:
		look = style.Error | style.Bold
	case percent >= 70:
		look = style.Warning
	}
	return styled(fmt.Sprintf("ctx %s/%s", tokens(status.Context), tokens(status.Window)), look)
}

func sandboxPart(mode string) style.Line {
	switch mode {
	case "":
		return nil
	case "workspace":
		return styled("sandbox", style.Muted)
	case "read-only":
		return styled("sandbox read-only", style.Muted)
	}
	return label("sandbox "+mode, style.Warning)
}
