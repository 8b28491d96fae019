package browser

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// installation is a browser that this user has run.
type installation struct{ name, folder string }

// installations looks in the folder where programs keep their settings.
func installations(settings string) (found []installation) {
	for _, known := range []struct{ name, linux, mac string }{
		{"Chrome", "google-chrome", "Google/Chrome"},
		{"Chrome Beta", "google-chrome-beta", "Google/Chrome Beta"},
		{"Chromium", "chromium", "Chromium"},
		{"Brave", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser"},
		{"Edge", "microsoft-edge", "Microsoft Edge"},
		{"Vivaldi", "vivaldi", "Vivaldi"},
	} {
		folder := filepath.Join(settings, known.linux)
		if runtime.GOOS == "darwin" {
			folder = filepath.Join(settings, known.mac)
		}
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			found = append(found, installation{known.name, folder})
		}
	}
	return found
}

// extensionState reads what the browser last saved, which may be some seconds old.
func (b installation) extensionState(id string) (loaded, enabled bool) {
	profiles, _ := os.ReadDir(b.folder)
	for _, profile := range profiles {
		for _, name := range []string{"Preferences", "Secure Preferences"} {
			var saved struct {
				Extensions struct{ Settings map[string]json.RawMessage }
			}
			var state struct {
				Path string
				// Reasons is a number or a list, by the browser's version.
				Reasons json.RawMessage `json:"disable_reasons"`
			}
			data, _ := os.ReadFile(filepath.Join(b.folder, profile.Name(), name))
			if json.Unmarshal(data, &saved) == nil && json.Unmarshal(saved.Extensions.Settings[id], &state) == nil && state.Path != "" {
				loaded, enabled = true, enabled || slices.Contains([]string{"", "0", "[]"}, string(state.Reasons))
			}
		}
	}
	return loaded, enabled
}
