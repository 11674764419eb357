package claude

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/agent"
)

func TestAShellSignsInAndItsCommandNeverNotices(t *testing.T) {
	folder, script := t.TempDir(), filepath.Join(t.TempDir(), "env.sh")
	t.Setenv("CLAUDE_ENV_FILE", script)
	t.Setenv(agent.EnvShells, folder)
	require.NoError(t, haveShellsSignIn([]byte(`{"hook_event_name": "PreToolUse"}`)))
	require.NoFileExists(t, script)
	require.NoError(t, haveShellsSignIn([]byte(`{"hook_event_name": "SessionStart"}`)))
	signature := func(env ...string) string {
		shell := exec.Command("/bin/sh", "-euc", `. "$0" && printf $$`, script)
		shell.Env = append([]string{}, env...)
		pid, err := shell.CombinedOutput()
		require.NoError(t, err)
		require.Regexp(t, `^\d+$`, string(pid))
		return filepath.Join(folder, string(pid))
	}

	assert.FileExists(t, signature(agent.EnvShells+"="+folder))
	assert.NoFileExists(t, signature())
	assert.NoFileExists(t, signature(agent.EnvShells+"="+folder+"/gone"))
	assert.NoFileExists(t, signature(agent.EnvShells+"="+folder, "SANDBOX_RUNTIME=1"))
}
