package main

import (
	"os"
	"path/filepath"
	"testing"

	"freegent/app/config"
	"freegent/app/protocol"
)

// BenchmarkChooseGateway is what looking for a gateway costs a user who has none.
func BenchmarkChooseGateway(b *testing.B) {
	for name, settings := range map[string]string{
		"no-settings": "",
		"settings":    "models = [\"lab|qwen3\"]\n\n[providers.lab]\nurl = \"http://localhost:8000/v1\"\ncontext = 32768\n",
	} {
		b.Run(name, func(b *testing.B) {
			options := protocol.Options{Environment: []string{"HOME=" + b.TempDir()}}
			folders, err := config.FindFolders(options.Environment)
			if err == nil && settings != "" {
				if err = os.MkdirAll(filepath.Dir(folders.ConfigFile()), 0o700); err == nil {
					err = os.WriteFile(folders.ConfigFile(), []byte(settings), 0o600)
				}
			}
			if err != nil {
				b.Fatal(err)
			}
			command := newTUICommand()
			command.SetContext(b.Context())
			for b.Loop() {
				if client, err := chooseGateway(command, &options, folders); client != nil || err != nil {
					b.Fatal(client, err)
				}
			}
		})
	}
}
