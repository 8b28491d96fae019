package headless

import (
	"errors"
	"strings"
	"time"

	"freegent/app/deliver"
	"freegent/app/protocol"
)

// ErrorTimeout is the kind of error that --timeout ends a run with.
const ErrorTimeout = "timeout"

// Report is what --json prints. It has every field whatever happened, so that
// a script needs no special cases.
type Report struct {
	OK         bool   `json:"ok"`
	Status     string `json:"status"`
	Final      string `json:"final"`
	SessionID  string `json:"sessionId"`
	SessionKey string `json:"sessionKey"`
	Provider   string `json:"provider"`
	Model      string `json:"model"`
	Usage      struct {
		Input  int `json:"input"`
		Output int `json:"output"`
		Cached int `json:"cached"`
	} `json:"usage"`
	CostUSD      float64         `json:"costUsd"`
	Steps        int             `json:"steps"`
	FilesChanged []string        `json:"filesChanged"`
	Denied       []string        `json:"denied"`
	DurationMS   int64           `json:"durationMs"`
	Error        *protocol.Error `json:"error"`
	// Delivery is there only under --deliver.
	Delivery *deliver.Outcome `json:"deliveryStatus,omitempty"`
}

// NewReport sums up a run that ended with err, which may be nil.
func NewReport(result Result, err error, took time.Duration) Report {
	report := Report{
		OK: err == nil, Status: "ok", SessionID: result.Status.SessionID, SessionKey: result.Status.SessionKey,
		FilesChanged: []string{}, Denied: []string{}, DurationMS: took.Milliseconds(),
	}
	report.Provider, report.Model, _ = strings.Cut(result.Status.Model, "|")
	if turn := result.Turn; turn != nil {
		report.Final, report.Steps, report.CostUSD = turn.Final, turn.Steps, turn.Usage.Cost
		report.Usage.Input, report.Usage.Output, report.Usage.Cached = turn.Usage.Input, turn.Usage.Output, turn.Usage.Cached
		report.Denied = append(report.Denied, turn.Denied...)
		for _, file := range turn.Files {
			report.FilesChanged = append(report.FilesChanged, file.Path)
		}
	}
	if err != nil {
		report.Status, report.Error = "error", &protocol.Error{Kind: protocol.ErrorFailed, Message: err.Error()}
		if known, ok := errors.AsType[*protocol.Error](err); ok {
			report.Error.Kind = known.Kind
		}
		if report.Error.Kind == ErrorTimeout {
			report.Status = ErrorTimeout
		}
	}
	return report
}
