package main

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"freegent/app/config"
	"freegent/app/gateway"
	"freegent/app/protocol"
)

// addGatewayFlags adds the flags that connectEngine reads.
func addGatewayFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.String("url", "", "use the gateway at `URL` (default: the configured or running one)")
	flags.String("token", "", "log in to the gateway with `TOKEN`")
	flags.String("password", "", "log in to the gateway with `PASSWORD`")
	flags.String("tls-fingerprint", "", "accept only the gateway certificate with this `SHA256`")
	flags.Bool("local", false, "run the engine in this process, whatever gateway there is")
	addParticipantFlag(command)
}

func addParticipantFlag(command *cobra.Command) {
	command.Flags().String("participant", "", "label your messages `NAME` (default: your login name)")
}

// chosenEngine is an engine in a gateway or in this process.
type chosenEngine struct {
	protocol.Engine
	// lasting is set for a gateway, whose work outlives this process.
	lasting bool
	folders config.Folders
	// close ends an engine in this process, and leaves a gateway running.
	close func()
}

// connectEngine completes options, and returns the engine to open them with:
// the gateway that the flags name, else the configured or running one, else
// one in this process. The command must have addGatewayFlags.
func connectEngine(command *cobra.Command, options *protocol.Options) (chosenEngine, error) {
	folders, err := prepareClient(command, options)
	if err != nil {
		return chosenEngine{}, err
	}
	client, err := chooseGateway(command, options, folders)
	if err != nil {
		return chosenEngine{}, err
	}
	if client != nil {
		return inGateway(client, folders), nil
	}
	return inProcess(command)
}

// localEngine is connectEngine for a command that never uses a gateway.
func localEngine(command *cobra.Command, options *protocol.Options) (chosenEngine, error) {
	if err := completeOptions(command, options); err != nil {
		return chosenEngine{}, err
	}
	return inProcess(command)
}

func inProcess(command *cobra.Command) (chosenEngine, error) {
	engine, folders, err := newEngine(command)
	return chosenEngine{Engine: engine, folders: folders, close: engine.Close}, err
}

func inGateway(client *gateway.Client, folders config.Folders) chosenEngine {
	return chosenEngine{Engine: client, lasting: true, folders: folders, close: func() {}}
}

func prepareClient(command *cobra.Command, options *protocol.Options) (config.Folders, error) {
	if command.Flags().Changed("participant") {
		options.Participant = flagValue(command, "participant")
		if err := gateway.CheckParticipant(options.Participant); err != nil {
			return config.Folders{}, err
		}
	}
	if err := completeOptions(command, options); err != nil {
		return config.Folders{}, err
	}
	return ownFolders()
}

func ownFolders() (config.Folders, error) {
	folders, err := config.FindFolders(os.Environ())
	if err != nil {
		return folders, protocol.Usagef("%v", err)
	}
	return folders, nil
}

// gatewayHome lies in a folder that the sandbox hides.
func gatewayHome(folders config.Folders) gateway.Home {
	return gateway.Home(filepath.Join(folders.State, "gateway"))
}

// ownTraits is called before this process has started any work.
func ownTraits(command *cobra.Command) gateway.Traits {
	return gateway.OwnTraits(command.Root().Version)
}

// chooseGateway returns nil where the engine is to run in this process.
func chooseGateway(command *cobra.Command, options *protocol.Options, folders config.Folders) (*gateway.Client, error) {
	if flagValue(command, "local") == "true" {
		if name := firstGiven(command, "url", "token", "password", "tls-fingerprint", "participant"); name != "" {
			return nil, protocol.Usagef("--local uses no gateway, so it can't be combined with --%s", name)
		}
		return nil, nil
	}
	remote, err := namedGateway(command, options)
	switch {
	case err != nil:
		return nil, err
	case remote != nil && firstGiven(command, "workspace") != "":
		return nil, protocol.Usagef("the gateway at %s works in its own folder: leave out --workspace, or pass --local", remote.URL)
	case remote != nil:
		return gateway.NewClient(*remote)
	}
	if name := firstGiven(command, "token", "password", "tls-fingerprint"); name != "" {
		return nil, protocol.Usagef("--%s is for a gateway on the network: name it with --url", name)
	}
	// One that nobody asked for is used only if the result will be the same.
	client, err := gatewayHome(folders).Find(command.Context())
	if err != nil || len(ownTraits(command).Differences(client.Traits)) > 0 {
		return nil, nil
	}
	return client, nil
}

// namedGateway returns the one in the flags or the settings, if any. Stored
// credentials go to the stored address alone.
func namedGateway(command *cobra.Command, options *protocol.Options) (*gateway.Remote, error) {
	remote := &gateway.Remote{
		URL: flagValue(command, "url"), Fingerprint: flagValue(command, "tls-fingerprint"),
		Credentials: gateway.Credentials{Token: flagValue(command, "token"), Password: flagValue(command, "password")},
	}
	if command.Flags().Changed("url") {
		return remote, nil
	}
	settings, err := userSettings(options)
	if err != nil || settings.Gateway.URL == "" {
		return nil, err
	}
	stored := settings.Gateway
	remote.URL, remote.Fingerprint = stored.URL, cmp.Or(remote.Fingerprint, stored.TLSFingerprint)
	if remote.Credentials == (gateway.Credentials{}) {
		remote.Credentials = storedCredentials(stored)
	}
	return remote, nil
}

func storedCredentials(stored config.Gateway) gateway.Credentials {
	if stored.Token != "" {
		return gateway.Credentials{Token: stored.Token}
	}
	return gateway.Credentials{Password: stored.Password}
}

// userSettings leaves the repository's own out.
func userSettings(options *protocol.Options) (*config.Settings, error) {
	loaded, err := config.Load(config.Source{Environment: options.Environment, File: options.Config})
	if err != nil {
		return nil, protocol.Usagef("%v", err)
	}
	return loaded.Settings(), nil
}

func firstGiven(command *cobra.Command, names ...string) string {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return name
		}
	}
	return ""
}
