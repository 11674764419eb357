package claude

import (
	"encoding/json"
	"errors"
	"os"

	"ciurma/supervisor/internal/agent"
)

// signIn starts no process and prints nothing. It does nothing outside a team,
// where the conversation may be resumed, or in the sandbox, which would report the write.
const signIn = `
if [ -n "${` + agent.EnvShells + `-}" ] && [ -z "${SANDBOX_RUNTIME-}" ]; then { true >"$` + agent.EnvShells + `/$$"; } 2>/dev/null || true; fi
`

// haveShellsSignIn adds signIn to the script that Claude Code offers to a
// SessionStart hook, and runs before each command of its Bash tool.
func haveShellsSignIn(hookInput []byte) error {
	path := os.Getenv("CLAUDE_ENV_FILE")
	if path == "" || os.Getenv(agent.EnvShells) == "" {
		return nil
	}
	var call hookCall
	if err := json.Unmarshal(hookInput, &call); err != nil || call.Event != "SessionStart" {
		return err
	}
	script, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = script.WriteString(signIn)
	return errors.Join(err, script.Close())
}
