package session

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"freegent/app/protocol"
)

const titleRunes = 80

// summary spares a listing from reading a journal. It counts only while the
// journal has the size that it names, and is rebuilt otherwise.
type summary struct {
	Version int                  `json:"version"`
	Size    int64                `json:"size"`
	Info    protocol.SessionInfo `json:"info"`
}

func saveSummary(journalPath string, s summary) {
	// It is only a cache: one that is missing or torn is made again.
	if data, err := encodeLine(nil, s); err == nil {
		_ = os.WriteFile(sibling(journalPath, summarySuffix), data, 0o600)
	}
}

// Info describes the session as a listing does.
func (s *Session) Info() protocol.SessionInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.info()
}

func (s *Session) info() protocol.SessionInfo {
	info := protocol.SessionInfo{ID: s.header.ID, Workspace: s.workspace(), Updated: s.header.Created, Title: s.title(), Parent: s.header.Parent}
	info.State = cmp.Or(s.choices.Ended, protocol.InputRequired)
	for _, entry := range s.currentBranch() {
		if entry.Kind == KindUser || entry.Kind == KindReply && strings.TrimSpace(entry.Reply.Text()) != "" {
			info.Messages++
		}
	}
	if info.Messages == 0 {
		// These are messages too, and must not be lost from sight.
		info.Messages = len(s.queue) + len(s.openSubtasks())
	}
	plan, _ := s.plan()
	for _, step := range plan {
		if info.PlanSteps++; step.State == protocol.StepDone {
			info.PlanDone++
		}
	}
	if len(s.entries) > 0 {
		info.Updated = s.entries[len(s.entries)-1].Time
	}
	return info
}

// Title is the opening message, on one line.
func (s *Session) Title() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.title()
}

func (s *Session) title() string {
	// A session that was rewound to its start keeps its name, so it can be found and redone.
	for _, entries := range [][]*Entry{s.currentBranch(), s.entries} {
		if at := slices.IndexFunc(entries, func(e *Entry) bool { return e.Message != nil }); at >= 0 {
			return Title(entries[at].Message.Text)
		}
	}
	if len(s.subtasks) > 0 {
		return s.subtasks[0].Title
	}
	return ""
}

// Title shortens a message to one line.
func Title(message string) string {
	var title []rune
	for word := range strings.FieldsSeq(message) {
		if len(title) > 0 {
			title = append(title, ' ')
		}
		for _, r := range word {
			if len(title) >= titleRunes {
				return strings.TrimSpace(string(title[:titleRunes-1])) + "…"
			}
			title = append(title, r)
		}
	}
	return string(title)
}

// List returns a workspace's sessions, newest first. It includes those that
// were rewound to their start, which have a title but no messages.
func (st Store) List(workspace string) ([]protocol.SessionInfo, error) {
	infos, err := st.ListWithSubtasks(workspace)
	return slices.DeleteFunc(infos, func(info protocol.SessionInfo) bool { return info.Parent != "" }), err
}

// ListWithSubtasks is List, and the sub-tasks of those sessions.
func (st Store) ListWithSubtasks(workspace string) ([]protocol.SessionInfo, error) {
	if st.Folder == "" {
		return nil, nil
	}
	return list(st.workspaceFolder(workspace))
}

// ListAll is ListWithSubtasks for every workspace.
func (st Store) ListAll() ([]protocol.SessionInfo, error) {
	folders, err := os.ReadDir(st.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	for _, folder := range folders {
		if folder.IsDir() {
			paths = append(paths, filepath.Join(st.Folder, folder.Name()))
		}
	}
	return list(paths...)
}

func list(folders ...string) ([]protocol.SessionInfo, error) {
	var infos []protocol.SessionInfo
	for _, folder := range folders {
		files, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, file := range files {
			if !strings.HasSuffix(file.Name(), journalSuffix) {
				continue
			}
			if info := summarise(filepath.Join(folder, file.Name())); info.Title != "" {
				infos = append(infos, info)
			}
		}
	}
	slices.SortFunc(infos, func(a, b protocol.SessionInfo) int {
		return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID))
	})
	return infos, nil
}

func summarise(path string) protocol.SessionInfo {
	id := sibling(filepath.Base(path), "")
	stat, err := os.Stat(path)
	if err != nil {
		return protocol.SessionInfo{}
	}
	var known summary
	data, err := os.ReadFile(sibling(path, summarySuffix))
	if err == nil && decodeLine(data, &known) == nil && known.Version == Version && known.Size == stat.Size() && known.Info.ID == id {
		return known.Info
	}
	s, data, err := readOnly(path)
	if err != nil {
		// Listed all the same: opening it tells the user what is wrong.
		return protocol.SessionInfo{ID: id, Title: "(unreadable)", Updated: stat.ModTime()}
	}
	known = summary{Version, int64(len(data)), s.info()}
	saveSummary(path, known)
	return known.Info
}
