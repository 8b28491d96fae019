package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"freegent/app/config"
	"freegent/app/deliver"
	"freegent/app/protocol"
)

type deliveryFlags struct {
	deliver.Choice
	wanted bool
}

func (d *deliveryFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&d.wanted, "deliver", false, "send the reply on through --channel to --to")
	flags.StringVar(&d.Channel, "channel", "", "the `NAME` of the service that --to is on: whatsapp (default), slack, telegram, discord or webhook")
	flags.StringVar(&d.To, "to", "", "the recipient, `TARGET`")
	flags.StringVar(&d.ReplyChannel, "reply-channel", "", "deliver through `NAME` in place of --channel")
	flags.StringVar(&d.ReplyTo, "reply-to", "", "deliver to `TARGET` in place of --to")
	flags.StringVar(&d.ReplyAccount, "reply-account", "", "deliver from the channel's account `NAME`")
}

// ownConfig leaves the workspace out, so that a repository has no say in where a reply goes or as whom.
func ownConfig(command *cobra.Command) (*config.Config, error) {
	loaded, err := config.Load(config.Source{Environment: os.Environ(), File: flagValue(command, "config")})
	if err != nil {
		return nil, protocol.Usagef("%v", err)
	}
	return loaded, nil
}

// route returns nil if nothing is to be delivered.
func (d *deliveryFlags) route(command *cobra.Command) (*deliver.Route, error) {
	if !d.wanted {
		if name := firstGiven(command, "reply-channel", "reply-to", "reply-account"); name != "" {
			return nil, protocol.Usagef("--%s does nothing without --deliver", name)
		}
		return nil, nil
	}
	settings, err := ownConfig(command)
	if err != nil {
		return nil, err
	}
	return deliver.NewRoute(settings, d.Choice)
}

// sessionKey returns the bare key of the session that --to stands for.
func (d *deliveryFlags) sessionKey(command *cobra.Command) (string, error) {
	target, err := deliver.ParseTarget(cmp.Or(d.Channel, deliver.DefaultChannel), d.To)
	if err != nil {
		return "", err
	}
	settings, err := ownConfig(command)
	if err != nil {
		return "", err
	}
	return target.SessionKey(settings.Settings().DMScope), nil
}

// delivering makes a screen's engine deliver each reply, if the flags ask for that.
func (d *deliveryFlags) delivering(source engineSource) engineSource {
	return func(command *cobra.Command, options *protocol.Options) (chosenEngine, error) {
		if name := firstGiven(command, "channel", "to"); name != "" && !d.wanted {
			return chosenEngine{}, protocol.Usagef("--%s does nothing without --deliver", name)
		}
		route, err := d.route(command)
		if err != nil {
			return chosenEngine{}, err
		}
		chosen, err := source(command, options)
		if err != nil || route == nil {
			return chosen, err
		}
		engine, closeInner := deliver.NewEngine(chosen.Engine, route), chosen.close
		chosen.Engine, chosen.close = engine, func() {
			closeInner()
			if err := engine.Close(); err != nil {
				say(err.Error())
			}
		}
		return chosen, nil
	}
}
