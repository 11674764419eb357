package drivers_test

import (
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/drivers"
)

// An MCP server runs a helper for every hook. The test is its runner, and runs itself again as the server.
func TestAProcessLooksForItsRunnerOnce(t *testing.T) {
	const asServer = "TEST_AS_SERVER"
	if os.Getenv(asServer) != "" {
		for range 2 {
			_, err := drivers.RunHelper(t.Context(), team.HookTool, nil, io.Discard, io.Discard)
			require.NoError(t, err)
			require.NoError(t, team.Caller{Agent: "unknown"}.Declare(rundir.Of(os.Getppid())))
		}
		return
	}
	runner, err := rundir.Open()
	require.NoError(t, err)
	defer runner.Close()
	require.NoError(t, team.Caller{Name: "ana", Agent: "command"}.Declare(runner.Dir))
	server := exec.Command(os.Args[0], "-test.run", t.Name())
	server.Env = []string{asServer + "=1"}
	out, err := server.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
