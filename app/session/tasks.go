package session

import (
	"slices"

	"freegent/app/protocol"
)

// Subtask is what a session knows of one of its sub-tasks.
type Subtask struct {
	protocol.Subtask
	// Parent tells a session's own sub-tasks from those that a fork has copied.
	Parent string `json:"parent"`
	// CalledBy is the reply whose call waits for it, or would but for a crash.
	CalledBy int `json:"calledBy,omitzero"`
	// Usage is all that it has used so far.
	Usage protocol.Usage `json:"usage,omitzero"`
}

func (s *state) findSubtask(id string) int {
	return slices.IndexFunc(s.subtasks, func(known Subtask) bool { return known.ID == id })
}

func (s *state) noteSubtask(subtask Subtask) {
	at := s.findSubtask(subtask.ID)
	if at < 0 {
		at, s.subtasks = len(s.subtasks), append(s.subtasks, Subtask{})
	}
	s.totals.Usage = s.totals.Usage.Plus(subtask.Usage.Minus(s.subtasks[at].Usage))
	s.subtasks[at] = subtask
}

// NoteSubtask stores what change makes of a sub-task's record, and reports
// whether that is news.
func (s *Session) NoteSubtask(id string, change func(*Subtask)) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var known Subtask
	if at := s.findSubtask(id); at >= 0 {
		known = s.subtasks[at]
	}
	subtask := known
	subtask.ID, subtask.Parent = id, s.header.ID
	if change(&subtask); subtask == known {
		return false, nil
	}
	_, err := s.append(&Entry{Kind: KindSubtask, Subtask: &subtask})
	return err == nil, err
}

// Subtasks returns the session's sub-tasks, oldest first.
func (s *Session) Subtasks() []protocol.Subtask {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ownSubtasks()
}

func (s *Session) ownSubtasks() (own []protocol.Subtask) {
	for _, subtask := range s.subtasks {
		if subtask.Parent == s.header.ID {
			own = append(own, subtask.Subtask)
		}
	}
	return own
}

// OpenSubtasks returns those that have not ended.
func (s *Session) OpenSubtasks() []protocol.Subtask {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.openSubtasks()
}

func (s *Session) openSubtasks() []protocol.Subtask {
	return slices.DeleteFunc(s.ownSubtasks(), func(subtask protocol.Subtask) bool { return subtask.State.Ended() })
}

// Orphans returns, between turns, the open sub-tasks that were started by a
// reply on the branch: the call that waited for each was interrupted.
func (s *Session) Orphans() (orphans []protocol.Subtask) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, subtask := range s.subtasks {
		if subtask.Parent == s.header.ID && subtask.CalledBy != 0 && !subtask.State.Ended() && slices.Contains(s.currentBranch(), s.byID[subtask.CalledBy]) {
			orphans = append(orphans, subtask.Subtask)
		}
	}
	return orphans
}

// Plan returns the steps of the branch's workflow, with its name, or the
// agent's own plan if that was made after the workflow ended.
func (s *Session) Plan() (steps []protocol.PlanStep, workflow string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.plan()
}

func (s *Session) plan() ([]protocol.PlanStep, string) {
	s.currentBranch()
	plan, run := s.latest[KindPlan], s.latest[KindWorkflow]
	switch {
	case run != nil && (plan == nil || plan.ID < run.ID || run.Workflow.Running()):
		return run.Workflow.plan(), run.Workflow.Name
	case plan != nil:
		return plan.Plan, ""
	}
	return nil, ""
}
