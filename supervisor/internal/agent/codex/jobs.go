package codex

import (
	"fmt"
	"slices"
)

// endCommand notes that an item has completed, and reports whether it was a command that ran.
func (t *thread) endCommand(id string) bool {
	before := len(t.commands)
	t.commands = slices.DeleteFunc(t.commands, func(running string) bool { return running == id })
	return len(t.commands) < before
}

// backgroundJobs says what still runs between turns, if anything does. Its end begins no turn.
func (t *thread) backgroundJobs() string {
	switch n := len(t.commands); n {
	case 0:
		return ""
	case 1:
		return "running 1 command in the background"
	default:
		return fmt.Sprintf("running %d commands in the background", n)
	}
}
