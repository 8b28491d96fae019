package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"freegent/app/protocol"
	"freegent/app/setup"
	"freegent/panels/style"
)

func newDoctorCommand() *cobra.Command {
	var options protocol.Options
	var fix, offline, asJSON bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check settings, keys, the model, sandbox, terminal and stores, and name each cure",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			doctor, err := newDoctor(command, &options)
			if err != nil {
				return err
			}
			doctor.Offline = offline
			doctor.More = []setup.Check{gatewayCheck(command, doctor), {Area: "terminal", Run: checkTerminal}}
			ctx, out := command.Context(), command.OutOrStdout()
			if asJSON {
				out = io.Discard
			}
			report := doctorReport{Version: command.Root().Version}
			fmt.Fprintf(out, "freegent %s\n\n", report.Version)
			if fix {
				report.Fixed, report.NotFixed = doctor.Fix(ctx)
				report.printRepairs(out)
			}
			report.Findings = doctor.Examine(ctx, func(finding setup.Finding) { printFinding(out, finding) })
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			report.OK = !setup.HasFault(report.Findings)
			if fmt.Fprintf(out, "\n%s\n", report.summary()); asJSON {
				err = json.NewEncoder(command.OutOrStdout()).Encode(report)
			}
			if err == nil && !report.OK {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	addModelFlags(command, &options)
	command.Flags().BoolVar(&fix, "fix", false, "first make the repairs that are safe, keeping a copy of each file that is edited")
	command.Flags().BoolVar(&offline, "offline", false, "ask no server")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

type doctorReport struct {
	OK       bool            `json:"ok"`
	Version  string          `json:"version"`
	Fixed    []string        `json:"fixed,omitempty"`
	NotFixed []string        `json:"notFixed,omitempty"`
	Findings []setup.Finding `json:"findings"`
}

func (r doctorReport) printRepairs(out io.Writer) {
	for _, line := range r.Fixed {
		fmt.Fprintln(out, "fixed  ", style.Clean(line))
	}
	for _, line := range r.NotFixed {
		fmt.Fprintln(out, "not fixed:", style.Clean(line))
	}
	if len(r.Fixed)+len(r.NotFixed) == 0 {
		fmt.Fprintln(out, "There was nothing that --fix can repair.")
	}
	fmt.Fprintln(out)
}

func (r doctorReport) summary() string {
	levels := map[setup.Level]int{}
	for _, finding := range r.Findings {
		levels[finding.Level]++
	}
	if levels[setup.Fine] == len(r.Findings) {
		return "All is well."
	}
	return fmt.Sprintf("Faults: %d. Warnings: %d.", levels[setup.Fault], levels[setup.Warning])
}

func printFinding(out io.Writer, finding setup.Finding) {
	level := string(finding.Level)
	if finding.Level == setup.Fault {
		level = "FAULT"
	}
	fmt.Fprintf(out, "%-8s%-11s%s\n", level, finding.Area, oneLine(finding.Text))
	if finding.Cure != "" {
		fmt.Fprintf(out, "%19s%s\n", "", oneLine(cureOf(finding)))
	}
}

func cureOf(finding setup.Finding) string {
	if finding.Fixable {
		return finding.Cure + " `freegent doctor --fix` does that."
	}
	return finding.Cure
}
