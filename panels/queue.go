package panels

import (
	"fmt"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// queueStrip draws the messages that wait: in the engine's queue, by their
// numbers, and then those that are held up here behind a slow command.
func queueStrip(s *session, width int) (rows []style.Line) {
	const most = 4
	add := func(name, text, when string) {
		left := join(styled(" "+name+": ", style.Warning), label(text, style.Plain))
		rows = append(rows, style.Spread(left, label(when, style.Muted), width-1))
	}
	queue := s.status.Queue
	for i, message := range queue {
		if i == most-1 && len(queue) > most {
			rows = append(rows, styled(fmt.Sprintf(" and %d more", len(queue)-i), style.Muted))
			break
		}
		add(fmt.Sprint("queued ", i+1), message.Text, message.When)
	}
	if slow, ok := s.slowCommand(); ok {
		for _, command := range s.waiting[1:min(len(s.waiting), most)] {
			add("waiting", asTyped(command.Command), "after "+commandName(slow.Command))
		}
	}
	return rows
}

func asTyped(command protocol.Command) string {
	if command.Name == protocol.Send {
		return command.Text
	}
	return commandName(command) + " " + command.Text
}

func commandName(command protocol.Command) string {
	if _, ok := protocol.FindSlash(command.Name); ok {
		return "/" + command.Name
	}
	return "the last command"
}
