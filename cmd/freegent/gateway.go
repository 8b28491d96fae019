package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/gateway"
	"freegent/app/protocol"
)

// gatewayFlags are those of `freegent gateway`.
type gatewayFlags struct {
	network           gateway.Network
	confined          gateway.Confined
	certFile, keyFile string
	background        bool
}

func newGatewayCommand() *cobra.Command {
	var f gatewayFlags
	command := &cobra.Command{
		Use:   "gateway",
		Short: "Serve the engine on your Unix socket, and with --listen on the network",
		Long: "Serve the engine on a Unix socket that only you can open, and with --listen on the network.\n" +
			"The folder, model and sandbox flags hold for clients on the network. Those on the socket bring their own.",
		Args: usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error { return f.serve(command) },
	}
	command.SuggestionsMinimumDistance = 2
	addModelFlags(command, &f.confined.Options)
	flags := command.Flags()
	flags.StringVar(&f.network.Address, "listen", "", "also serve WebSocket on `HOST:PORT`")
	flags.StringVar(&f.network.Credentials.Token, "token", "", "admit clients that give `TOKEN` (default: the gateway.token setting, else a new one)")
	flags.StringVar(&f.network.Credentials.Password, "password", "", "admit clients that give `PASSWORD`")
	flags.BoolVar(&f.network.Insecure, "insecure", false, "use no TLS off loopback, as behind a proxy that adds it")
	flags.BoolVar(&f.network.TLS, "tls", false, "use TLS on loopback too")
	flags.StringVar(&f.certFile, "tls-cert", "", "use the certificate in `FILE` (default: a self-signed one)")
	flags.StringVar(&f.keyFile, "tls-key", "", "read its key from `FILE` (default: the same file)")
	flags.StringVar(&f.confined.Options.Sandbox, "sandbox", "", "sandbox `MODE`: workspace (default), read-only, partial or off")
	flags.BoolVar(&f.confined.Options.Yes, "yes", false, "approve whatever would be asked")
	flags.BoolVar(&f.confined.AllowEscalation, "allow-escalation", false, "let clients approve, for one session, what reaches beyond the sandbox")
	flags.BoolVar(&f.background, "background", false, "close the output once listening")
	flags.Lookup("background").Hidden = true
	command.AddCommand(newGatewayStatusCommand(), newGatewayStopCommand())
	return command
}

func (f *gatewayFlags) serve(command *cobra.Command) error {
	folders, err := ownFolders()
	if err != nil {
		return err
	}
	made, err := f.prepareNetwork(command, folders)
	if err != nil {
		return err
	}
	log, err := openLog(flagValue(command, "log-file"), folders)
	if err != nil {
		return err
	}
	engine := app.New(log)
	engine.Lasting = true
	server, err := gateway.Listen(command.Context(), gatewayHome(folders), engine, ownTraits(command), log)
	if err != nil {
		return err
	}
	defer server.Release()
	defer engine.Close()
	defer server.Close()

	if f.network.Address != "" {
		f.confined.Engine = engine
		f.network.Engine = f.confined
		if err := tryOptions(command.Context(), engine, f.confined.Options); err != nil {
			return err
		}
		if err := server.ListenNetwork(f.network); err != nil {
			return err
		}
	}
	if f.background {
		err = leaveOutput(filepath.Join(string(gatewayHome(folders)), "output"))
	} else {
		printStatus(command.OutOrStdout(), server.Status(), made)
	}
	if err != nil {
		return err
	}
	select {
	case <-server.Stopping():
		return nil
	case <-command.Context().Done():
		return context.Cause(command.Context())
	}
}

// prepareNetwork checks and completes what --listen needs. It returns the token, if it had to make one.
func (f *gatewayFlags) prepareNetwork(command *cobra.Command, folders config.Folders) (made string, _ error) {
	network, options := &f.network, &f.confined.Options
	if network.Address == "" {
		name := firstGiven(command, "listen", "token", "password", "insecure", "tls", "tls-cert", "tls-key", "allow-escalation",
			"sandbox", "yes", "provider", "model", "api-key", "api-url", "fallback")
		if name != "" {
			return "", protocol.Usagef("--%s is for clients on the network, and needs --listen HOST:PORT: those on the socket bring their own flags", name)
		}
		return "", nil
	}
	if network.TLS = network.TLS || f.certFile != ""; network.TLS && network.Insecure {
		return "", protocol.Usagef("--insecure turns TLS off, so it can't be combined with --tls or --tls-cert")
	} else if f.keyFile != "" && f.certFile == "" {
		return "", protocol.Usagef("--tls-key needs --tls-cert")
	}
	network.Certificate = func() (tls.Certificate, error) {
		if f.certFile == "" {
			return gateway.SelfSigned(filepath.Join(folders.Data, "gateway.pem"))
		}
		certificate, err := gateway.LoadCertificate(f.certFile, cmp.Or(f.keyFile, f.certFile))
		if err != nil {
			err = protocol.Usagef("--tls-cert: %v", err)
		}
		return certificate, err
	}
	if err := completeOptions(command, options); err != nil {
		return "", err
	}
	settings, err := userSettings(options)
	if err != nil {
		return "", err
	}
	network.Credentials = cmp.Or(network.Credentials, gateway.Credentials{Token: settings.Gateway.Token, Password: settings.Gateway.Password})
	if network.Credentials == (gateway.Credentials{}) {
		made = rand.Text()
		network.Credentials.Token = made
	}
	return made, nil
}

// tryOptions finds a wrong flag or a missing key now, and not when a client far away does.
func tryOptions(ctx context.Context, engine protocol.Engine, options protocol.Options) error {
	options.Ephemeral = true
	conn, err := engine.Connect(ctx, options)
	if err != nil {
		return err
	}
	return conn.Close()
}

// leaveOutput tells attach that the gateway listens. What a crash prints goes to path.
func leaveOutput(path string) error {
	file, err := openOwnFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(unix.Dup2(int(file.Fd()), int(os.Stdout.Fd())), unix.Dup2(int(file.Fd()), int(os.Stderr.Fd())))
}
