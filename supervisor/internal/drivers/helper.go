package drivers

import (
	"context"
	"fmt"
	"io"
	"sync"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// identify looks once: an MCP server runs a helper for every hook, and its runner stays the same.
var identify = sync.OnceValue(team.Identify)

// RunHelper is a process that an agent runs for its driver's sake, such as a
// hook. It connects to the member's runner, and returns the exit code.
func RunHelper(ctx context.Context, name string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	caller := identify()
	if caller.Runner == "" {
		return 0, fmt.Errorf("'ciurma %s' is run by a team's members, and this is not one: start a team with 'ciurma start'", name)
	}
	driver, err := Named(caller.Agent)
	if err != nil {
		return 0, err
	}
	conn, err := wire.Dial(caller.Runner.Socket(), runner.HelperHello{Name: name})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	helper, ok := driver.(agent.Helper)
	if !ok {
		return 0, nil
	}
	actor, err := caller.Actor(caller.Team, "")
	if err != nil {
		return 0, err
	}
	return helper.Help(ctx, agent.HelperCall{Name: name, Actor: actor, Runner: conn, Stdin: stdin, Stdout: stdout, Stderr: stderr})
}
