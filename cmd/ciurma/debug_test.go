package main_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

func TestEveryProcessLogsWhatItDidAndNoSecret(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	s.installStandIn()
	s.WriteFile(filepath.Join(s.Home, ".claude", "settings.json"),
		`{"env": {"TOKEN": "canary-setting"}, "hooks": {"TaskCreated": [{"hooks": [{"type": "command", "command": "echo canary-hook; exit 1"}]}]}}`)
	s.Tmux("new-session", "-d", "cat") // a server whose panes know nothing of the log
	s.Setenv(diag.EnvDir, "logs")
	s.Setenv("API_KEY", "canary-variable")

	s.Must("start", "--detach", "--agent", "command", "canary-prompt")
	s.Must("spawn", "ana", "--agent", "claude")
	s.Must("spawn", "wes", "--agent", "worker")
	s.Must("send", "wes", "canary-message", "--wait")
	s.Must("task", "add", "canary-subject", "--run", "echo canary-output")
	s.Must("wait")
	assert.Equal(t, 1, s.Run("spawn", "bad", "--agent", "command", "--", "sh", "-c", "echo canary-failure; exit 3").Code)
	s.awaitState("wes", team.Idle)
	s.Must("stop")

	logs := map[string]string{} // by process
	files, err := filepath.Glob(filepath.Join(s.Dir, "logs", "*"))
	require.NoError(t, err)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o600), info.Mode())
		text := s.file(filepath.Join("logs", info.Name()))
		assert.NotContains(t, text, "canary", info.Name())
		parts := strings.Split(info.Name(), "-") // date, time, process, pid, suffix
		logs[strings.Join(parts[2:len(parts)-2], "-")] += text
	}
	for process, pattern := range map[string]string{
		"start":            `(?s)msg="terminal chosen" asked=auto mode=tmux.*new-session`,
		"lead":             `(?s)split-window.*msg=transition member=ana event=up from=starting to=running.*member=bad event=crash`,
		"runner-team-lead": `msg="agent started"`,
		"runner-ana":       `kind=Ready`,
		"runner-wes":       `(?s)msg=delivering id=\S+ from=user.*msg="mail leaves the inbox" id=\S+ to=wes as=message`,
		"hook":             `msg=exit code=0`,
		"mcp":              `msg=start`,
		"worker":           `msg="task changed" id=1 by=wes status=completed`,
		"send":             `msg="mail sent" id=\S+ from=user to=wes`,
		"task-add":         `TaskCreated`,
	} {
		assert.Regexp(t, pattern, logs[process], process)
	}
}

func TestALogThatCannotBeWrittenStopsNothing(t *testing.T) {
	t.Parallel()
	s := newShip(t)
	s.Setenv(diag.EnvDir, s.WriteFile("a-file", ""))
	result := s.Run("teams")
	assert.Zero(t, result.Code)
	assert.Contains(t, result.Stderr, "set CIURMA_DEBUG to a folder that you can write")
}
