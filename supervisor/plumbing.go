package supervisor

import (
	"context"
	"io"
	"os"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/lead"
	"ciurma/supervisor/internal/startup"
)

// Lead is the lead process of a team in a session of its own. Its launch is in
// the file at path.
//
// Deprecated: This is ciurma's plumbing. Run 'ciurma start --detach'.
func Lead(ctx context.Context, path string) error { return startup.LeadProcess(ctx, path) }

// Runner is the process of a member's pane. Its launch is in the file at path.
//
// Deprecated: This is ciurma's plumbing. Use [Spawn].
func Runner(ctx context.Context, path string) error { return startup.RunnerProcess(ctx, path) }

// Helper is a process that an agent runs for its driver's sake, such as a hook.
// It returns the exit code.
//
// Deprecated: This is ciurma's plumbing, and of no use to another program.
func Helper(ctx context.Context, name string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	return drivers.RunHelper(ctx, name, stdin, stdout, stderr)
}

// Helpers returns the names that [Helper] takes.
//
// Deprecated: This is ciurma's plumbing, and of no use to another program.
func Helpers() []string { return drivers.Helpers() }

// RelayTools tells the member's runner that its agent has listed the team
// tools, and does what the driver needs done from inside the MCP server.
//
// Deprecated: This is ciurma's plumbing. Run 'ciurma mcp'.
func RelayTools(ctx context.Context) error {
	_, err := drivers.RunHelper(ctx, agent.ToolsHelper, nil, io.Discard, os.Stderr)
	return err
}

// EnvViewed is set for a board that the board key opened. It names the member whose screen that covers.
//
// Deprecated: This is ciurma's plumbing, and of no use to another program.
const EnvViewed = lead.EnvViewed

// Record returns a member's prompts, mail, tool calls and answers, as its agent has stored them.
//
// Deprecated: This is ciurma's plumbing. Run 'ciurma log NAME'.
func Record(ctx context.Context, t Team, name string) ([]team.Event, error) {
	return drivers.ReadRecord(ctx, t, name, os.Environ())
}
