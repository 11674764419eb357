package codex

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

// scripted returns a spec whose Codex is a shell script that runs in the scratch folder.
func scripted(t *testing.T, script string) agent.Spec {
	dir := t.TempDir()
	program := filepath.Join(dir, "codex")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700))
	return agent.Spec{Program: program, Scratch: dir, Member: team.Member{Dir: dir}, Env: []string{"PATH=/usr/bin:/bin"}}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	_, err := Driver{}.Start(t.Context(), scripted(t, "echo unknown flag --listen >&2; exit 2"), agenttest.NewHost(t))
	assert.EqualError(t, err, "codex app-server ended with exit status 2: unknown flag --listen (ciurma is tested with Codex "+testedVersion+")")
}

func TestAServerThatDiesBreaksTheRun(t *testing.T) {
	spec, host := scripted(t, "mkfifo server; read word <server; exit 3"), agenttest.NewHost(t)
	require.NoError(t, startServer(t.Context(), spec, host))
	require.NoError(t, os.WriteFile(serverSocket(spec), []byte("die\n"), 0o600))
	host.Await(agent.Broken{Cause: "codex app-server ended with exit status 3"})
}

func TestAFirstRunDialogShowsAsBlocked(t *testing.T) {
	host := agenttest.NewHost(t)
	s, err := newSession(t.Context(), agent.Spec{}, host)
	require.NoError(t, err)
	s.Output([]byte("\x1b[3;3HTrust\x1b[3;9Hthis fol"))
	s.Output([]byte("der? Codex can read"))
	host.Await(agent.State{State: team.Blocked, Reason: "Codex asks in its pane whether to trust the folder"})
}

func TestACodexThatOpensNothingIsNotSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := agenttest.NewHost(t)
		s, err := newSession(t.Context(), agent.Spec{}, host)
		require.NoError(t, err)
		s.watchStartup(time.Now().Add(startTimeout))
		state := agenttest.Next[agent.State](host)
		assert.Equal(t, team.Blocked, state.State)
		assert.Contains(t, state.Reason, testedVersion)
	})
}
