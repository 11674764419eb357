package main_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAutoFindsAModeWhereTmuxsVariablesNameNoPane(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"as in a popup":    "unset TMUX_PANE",
		"a closed pane":    "TMUX_PANE=%99",
		"an exited server": "TMUX=$PWD/gone,99999999,0",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHelm(t, "200", "40")
			h.run(change)
			h.lead("")
			h.AwaitScreen(h.pane, "the team runs in this terminal (in-process), since")
			h.Must("spawn", "ann", "--", "cat")
			assert.Len(t, h.Panes(), 1)
			h.Must("stop")
		})
	}
}
