package main_test

import (
	"path/filepath"
	"testing"

	"ciurma/internal/testkit"
)

func TestSupervision(t *testing.T) {
	t.Parallel()
	testkit.Scripts(t, "testdata/supervision", installProps)
}

// props are the programs that the supervision tests find on PATH.
var props = map[string]string{
	// until-file NAME lasts until the test makes that file.
	"until-file": `#!/bin/sh
echo "waiting for $1"
until [ -e "$1" ]; do sleep 0.05; done
`,
	// pid-of NAME prints the id of a member's agent, and fails if it has none.
	"pid-of": `#!/bin/sh
ciurma status --json | tr -d ' \n' | sed -n 's/.*"name":"'"$1"'"[^}]*"pid":\([1-9][0-9]*\).*/\1/p' | grep .
`,
	// lead-process TEAM prints the id of a team's supervisor.
	"lead-process": `#!/bin/sh
sed -n 's/.*"supervisor": *\([1-9][0-9]*\).*/\1/p' "${CIURMA_HOME:-$HOME/.claude}/ciurma/$1/team.json" | grep .
`,
	// signal NAME PID is kill, which not every system has as a program.
	"signal": "#!/bin/sh\nexec /bin/sh -c 'kill -s \"$0\" \"$1\"' \"$@\"\n",
}

func installProps(w *testkit.World) {
	for name, script := range props {
		w.Link(name, w.WriteFile(filepath.Join(w.Home, "props", name), script))
	}
}

// standInClaude is not Claude Code. It is the least that passes for a
// model-driven member: it does not come up while the file "hold" exists, keeps a
// transcript, and then neither reads its mail nor answers a shutdown request.
const standInClaude = `#!/bin/sh
while [ $# -gt 0 ]; do
	case $1 in --session-id | --resume) how=$1 id=$2 ;; esac
	shift
done
echo "$how $id" >>"$CIURMA_MEMBER.runs"
echo "the stand-in is loading"
while [ -e hold ]; do sleep 0.05; done
echo '{"type":"user","message":{"role":"user","content":"hello"}}' >>"$id.jsonl"
echo '{"hook_event_name":"SessionStart","session_id":"'$id'","transcript_path":"'$PWD/$id.jsonl'"}' | ciurma hook >/dev/null
{
	echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"stand-in","version":"1"}}}'
	echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
	echo '{"jsonrpc":"2.0","id":2,"method":"tools/list"}'
	sleep 600
} | ciurma mcp >/dev/null
`
