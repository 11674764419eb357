package supervisor

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/wire"
)

// Runner is the process of a member's pane. Its launch is in the file at path.
func Runner(ctx context.Context, path string) error {
	var launch runner.Launch
	if err := runner.TakeLaunch(path, &launch); err != nil {
		return err
	}
	driver, err := driverNamed(launch.Member.Agent)
	if err != nil {
		return err
	}
	orphaned, err := runner.Run(ctx, launch, driver)
	if err != nil || !orphaned {
		return err
	}
	// The last orphan to go ends the team. That may close its own pane.
	signal.Ignore(syscall.SIGHUP)
	if v, err := launch.Team.View(); err == nil && v.Condition == team.TeamCrashed && !v.Meta.External {
		_, _ = endCrashedTeam(ctx, launch.Team, launch.Env) // 'ciurma clean' does what this could not
	}
	return nil
}

// Helper is a process that an agent runs for its driver's sake, such as a hook.
// It returns the exit code.
func Helper(ctx context.Context, name string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	caller := team.Identify()
	if caller.Runner == "" {
		return 0, errors.New("'ciurma " + name + "' is run by a team's members, and this is not one: start a team with 'ciurma start'")
	}
	driver, err := driverNamed(caller.Agent)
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

// RelayTools tells the member's runner that its agent has listed the team
// tools, and does what the driver needs done from inside the MCP server.
func RelayTools(ctx context.Context) error {
	_, err := Helper(ctx, agent.ToolsHelper, nil, io.Discard, os.Stderr)
	return err
}
