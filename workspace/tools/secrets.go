package tools

// Secrets hides secret values behind masks. No secret spans two lines.
type Secrets interface {
	// Refresh takes in changed .env files, and if thorough, all new ones.
	Refresh(thorough bool)
	// Learn takes in a file that is about to be shown, if it is a .env file.
	Learn(path string)
	Mask(text string) string
	// Settled is how much of text can be masked without seeing what follows.
	Settled(text string) int
	// FindMask returns the first mask in text, if any.
	FindMask(text string) string
	// Restore puts the values back in changed, a new version of Mask(original).
	Restore(original, changed string) (string, error)
}

// noSecrets stands in where there is nothing to hide.
type noSecrets struct{}

func (noSecrets) Refresh(bool)                              {}
func (noSecrets) Learn(string)                              {}
func (noSecrets) Mask(text string) string                   { return text }
func (noSecrets) Settled(text string) int                   { return len(text) }
func (noSecrets) FindMask(string) string                    { return "" }
func (noSecrets) Restore(_, changed string) (string, error) { return changed, nil }
