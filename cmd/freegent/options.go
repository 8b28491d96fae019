package main

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app"
	"freegent/app/protocol"
)

// addModelFlags adds the flags that choose a model.
func addModelFlags(command *cobra.Command, options *protocol.Options) {
	flags := command.Flags()
	flags.StringVar(&options.Provider, "provider", "", "use the provider `ID` (default: the first whose key is set)")
	flags.StringVar(&options.Model, "model", "", "use the model `ID`, or provider|model")
	flags.StringVar(&options.APIKey, "api-key", "", "use `KEY` for the provider")
	flags.StringVar(&options.APIURL, "api-url", "", "send requests to `URL`; alone, it means --provider custom")
	flags.StringArrayVar(&options.Fallbacks, "fallback", nil, "go on with `MODEL` when the one before is limited or down (repeatable)")
}

// addSessionFlags adds the flags of every command that opens a session.
func addSessionFlags(command *cobra.Command, options *protocol.Options) {
	addModelFlags(command, options)
	flags := command.Flags()
	flags.StringVar(&options.Agent, "agent", "", "be the named agent `NAME`")
	flags.StringVar(&options.Role, "role", "", "take the role `NAME` (default director)")
	flags.StringVar(&options.Resume, "resume", "", "go on with this folder's latest session, or the session `ID`")
	flags.Lookup("resume").NoOptDefVal = protocol.ResumeLatest
	flags.StringVar(&options.Effort, "thinking", "", "reasoning `EFFORT`: off, low, medium or high")
	flags.StringVar(&options.Sandbox, "sandbox", "", "sandbox `MODE`: workspace (default), read-only, partial or off")
	flags.BoolVar(&options.Yes, "yes", false, "approve whatever would be asked")
}

// joinResumeID lets --resume take its id as the next word. The flag parser
// accepts an optional value only after an equals sign.
func joinResumeID(args []string) []string {
	at := slices.Index(args, "--resume")
	if at < 0 || at+1 == len(args) || at > 0 && slices.Contains([]string{"-m", "--message", "--prompt", "--"}, args[at-1]) {
		return args
	}
	if strings.HasPrefix(args[at+1], "-") {
		return args
	}
	return slices.Concat(args[:at], []string{"--resume=" + args[at+1]}, args[at+2:])
}

// completeOptions adds what the client knows of its own surroundings.
func completeOptions(command *cobra.Command, options *protocol.Options) (err error) {
	options.Environment = os.Environ()
	if options.Config = flagValue(command, "config"); options.Config != "" {
		if options.Config, err = filepath.Abs(options.Config); err != nil {
			return err
		}
	}
	options.Participant = cmp.Or(options.Participant, loginName())
	options.Workspace, err = app.ResolveWorkspace(flagValue(command, "workspace"))
	return err
}

func loginName() string {
	if name := cmp.Or(os.Getenv("LOGNAME"), os.Getenv("USER")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "you"
}
