package main

import (
	"github.com/spf13/cobra"

	"assent/push"
)

// pushFlags adds the flags of the push services, and returns a function that reads them.
func pushFlags(cmd *cobra.Command) func() push.Config {
	var config push.Config
	flags := cmd.Flags()
	flags.StringSliceVar(&config.Origins, "push-origin", nil, "also accept Web Push addresses at this `origin`")
	flags.StringVar(&config.APNs.KeyFile, "apns-key", "", "push to a native iOS app with this .p8 `file`")
	flags.StringVar(&config.APNs.KeyID, "apns-key-id", "", "the `id` of the APNs key")
	flags.StringVar(&config.APNs.TeamID, "apns-team-id", "", "the `id` of the Apple developer team")
	flags.StringVar(&config.APNs.Topic, "apns-topic", "", "the bundle `id` of the iOS app")
	flags.StringVar(&config.APNs.URL, "apns-url", "", "reach APNs through the gateway at this `address`")
	flags.StringVar(&config.FCM.CredentialsFile, "fcm-credentials", "", "push to a native Android app with this service account `file`")
	flags.StringVar(&config.FCM.URL, "fcm-url", "", "reach FCM through the gateway at this `address`")
	return func() push.Config { return config }
}
