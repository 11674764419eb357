package worktree

import (
	"context"
	"os/exec"
	"slices"
)

// Pager prepares the command that the user's `git diff` pages with, or returns nil if there is none.
// It is chosen and runs in the lead's checkout, so a relative path leads to no file of the teammate's.
func (d Diff) Pager(ctx context.Context) *exec.Cmd {
	lead := d.tree.lead()
	var forDiff []string
	switch setting, _ := lead.git(ctx, "config", "--type=bool-or-str", "pager.diff"); setting { // it fails if that is not set
	case "false":
		return nil
	case "", "true":
	default:
		forDiff = []string{"-c", "core.pager=" + setting}
	}
	command, _ := lead.git(ctx, append(forDiff, "var", "GIT_PAGER")...)
	if command == "" || command == "cat" {
		return nil
	}
	// Only the person ends it, and its shell outlasts a Ctrl-C.
	pager := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", "trap : INT; "+command)
	pager.Dir = string(lead)
	pager.Env = slices.Concat([]string{"LESS=FRX", "LV=-c"}, pager.Environ()) // git's defaults, and the later entry wins
	return pager
}

// Colors returns those of the user's `git diff` on a terminal, which may be none.
func (d Diff) Colors(ctx context.Context) (colors Colors) {
	if on, _ := d.tree.lead().git(ctx, "config", "--get-colorbool", "color.diff", "true"); on != "true" {
		return colors
	}
	color := func(slot, usual string) string {
		sequence, _ := d.tree.lead().git(ctx, "config", "--get-color", "color.diff."+slot, usual) // a misspelt one is none
		return sequence
	}
	return Colors{File: color("meta", "bold"), Hunk: color("frag", "cyan"), Removed: color("old", "red"), Added: color("new", "green")}
}

// Colors are the escape sequences that the lines of a patch begin with.
type Colors struct{ File, Hunk, Removed, Added string }
