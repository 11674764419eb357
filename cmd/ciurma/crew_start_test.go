package main_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACrewStartsInOneTerminalAndCtrlCGivesItUp(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("crew.md", "---\nmembers:\n  w: {agent: worker}\n---\n")
	const start = "PS1='lead> ' ciurma start --team shop --teammate-mode in-process --crew crew.md"
	d.enter(start + "; echo ended $?")
	d.see(`(?s)^lead>.*w idle`)
	d.enter("exit")
	d.see(`^ended 0`)

	d.WriteFile(filepath.Join(d.Home, ".claude/ciurma.json"), `{"hooks": {"TeammateSpawn": [{"hooks": [{"type": "command", "command": "touch held; sleep 600"}]}]}}`)
	d.enter(start)
	d.Await("the spawn to be held up", func() bool { return d.Command("sh", "-c", "test -e held").Run() == nil })
	d.press("C-c")
	d.see(`the team was ended before its crew was up`)
	assert.NotContains(t, d.Run("teams").Stdout, "running")
}
