// Package setup finds and repairs what is wrong in a user's set-up, and has the
// assistant that changes it with them.
package setup

import (
	"context"
	"fmt"
	"slices"

	"freegent/app/config"
	"freegent/app/protocol"
)

// Level says how much a Finding matters.
type Level string

// The levels.
const (
	Fine    Level = "ok"
	Warning Level = "warning"
	// Fault keeps freegent, or a part that the user has asked for, from working.
	Fault Level = "fault"
)

// Finding is one thing that a check has seen.
type Finding struct {
	Area  string `json:"area"`
	Level Level  `json:"level"`
	// Text is the cause, and Cure what to do about it.
	Text string `json:"text"`
	Cure string `json:"cure,omitempty"`
	// Fixable is set if Doctor.Fix would act on it.
	Fixable bool `json:"fixable,omitempty"`
	// Usage is set where no model could even be asked.
	Usage bool `json:"-"`

	// fix says what it did, a line for each thing.
	fix func(context.Context) ([]string, error)
}

// Finef makes a Finding that all is well.
func Finef(format string, args ...any) Finding {
	return Finding{Level: Fine, Text: fmt.Sprintf(format, args...)}
}

func (f Finding) fixedBy(fix func(context.Context) ([]string, error)) Finding {
	f.Fixable, f.fix = true, fix
	return f
}

// HasFault reports whether any of the findings is a Fault.
func HasFault(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Fault })
}

// Check looks at one area.
type Check struct {
	Area string
	Run  func(context.Context) []Finding
}

// Doctor examines one user's set-up in one workspace.
type Doctor struct {
	// Config may be broken.
	Config  *config.Config
	Options protocol.Options
	// CheckRebinding says what is wrong with an entry of [keys], which only the screen knows.
	CheckRebinding func(action, keys string) error
	// Offline keeps it from asking any server.
	Offline bool
	// More are the caller's own checks, which come last.
	More []Check

	only []string
}

// Only returns a Doctor that keeps to these areas.
func (d Doctor) Only(areas ...string) *Doctor {
	d.only = areas
	return &d
}

func (d *Doctor) checks() []Check {
	all := append([]Check{
		{"settings", d.Settings},
		{"keys", d.keys},
		{"model", d.Model},
		{"roles", d.roles},
		{"sandbox", d.sandbox},
		{"folders", d.folders},
		{"sessions", d.sessions},
		{"snapshots", d.snapshots},
	}, d.More...)
	return slices.DeleteFunc(all, func(check Check) bool { return d.only != nil && !slices.Contains(d.only, check.Area) })
}

// Examine runs every check, and tells each finding to seen as it comes.
func (d *Doctor) Examine(ctx context.Context, seen func(Finding)) (all []Finding) {
	for _, check := range d.checks() {
		findings := check.Run(ctx)
		if ctx.Err() != nil {
			break
		}
		for _, finding := range findings {
			finding.Area = check.Area
			all = append(all, finding)
			seen(finding)
		}
	}
	return all
}

// repairable leaves out the checks that never have a fix, some of which are slow.
func (d *Doctor) repairable() *Doctor {
	return d.Only("settings", "keys", "folders", "sessions", "snapshots")
}

// Fix makes every repair that is safe, and says what it did and what it could not do.
func (d *Doctor) Fix(ctx context.Context) (done, failed []string) {
	for _, check := range d.repairable().checks() {
		for _, finding := range check.Run(ctx) {
			if finding.fix == nil || ctx.Err() != nil {
				continue
			}
			lines, err := finding.fix(ctx)
			if done = append(done, lines...); err != nil {
				failed = append(failed, fmt.Sprintf("%s: %v", check.Area, err))
			}
		}
	}
	return done, failed
}

func orFine(findings []Finding, format string, args ...any) []Finding {
	if len(findings) > 0 {
		return findings
	}
	return []Finding{Finef(format, args...)}
}
