package team

import "ciurma/internal/statefile"

// saveSpawnPrompt keeps a new member's prompt, which the roster has only while the member runs.
func (t Team) saveSpawnPrompt(m Member) error {
	if m.Prompt == "" {
		return nil
	}
	return statefile.Publish(t.memberFile(m.Name, "prompt"), []byte(m.Prompt))
}

// SpawnPrompt returns the prompt that a teammate was spawned with, if it had one.
func (t Team) SpawnPrompt(name string) (string, error) {
	prompt, err := statefile.ReadRaw(t.memberFile(name, "prompt"), maxFile)
	return string(prompt), ignoreMissing(err)
}
