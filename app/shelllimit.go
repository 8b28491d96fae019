package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"freegent/workspace/policy"
	"freegent/workspace/tools"
)

// limitShell holds the shell to the commands that the role and those above it list.
func (k *kit) limitShell() {
	at := slices.IndexFunc(k.tools, func(tool tools.Tool) bool { return tool.Name == "shell" })
	if at < 0 {
		return
	}
	for limiting := k; limiting != nil; limiting = limiting.above {
		role, shell := limiting.role, &k.tools[at]
		if role.Commands() == nil {
			continue
		}
		rule := fmt.Sprintf("The %s role runs only these commands, with no variables or redirection: %s", role.Name, strings.Join(role.Commands(), ", "))
		run := shell.Run
		shell.Description += " " + rule
		shell.Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			var args struct{ Command string }
			if err := json.Unmarshal(call.Args, &args); err != nil {
				return tools.Result{}, err
			}
			if calls, plain := policy.SimpleCommands(args.Command); !plain || slices.ContainsFunc(calls, func(call string) bool { return !role.AllowsCommand(call) }) {
				return tools.Result{}, fmt.Errorf("nothing ran. %s", rule)
			}
			return run(ctx, call)
		}
	}
}
