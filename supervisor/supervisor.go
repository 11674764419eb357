// Package supervisor starts a team's lead process, and is the way to reach it.
//
// The supervisor alone spawns, stops and restarts members, offers tasks and
// holds the queue of approvals. When the team ends, however it ends, no process
// or pane is left, and the tasks and history are.
//
// To steer a running team from a program of your own, find it with [OpenTeam],
// get your [Actor] from [Caller], and pass that to [Spawn], [Shutdown] and the
// others. Packages inbox and tasks reach its mail and its task list.
package supervisor

import (
	"path/filepath"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/terminals"
)

// A Team names one team: Root is the folder under which teams are kept, and Name
// is its name. Its methods are ciurma's own, and may change in any release.
type Team = team.Team

// An Actor is someone who acts on a team: the user, the lead or a teammate. Its
// Team is that team, and its Name is a member's or "user". Its methods are
// ciurma's own, and may change in any release.
type Actor = team.Actor

// ErrNoTeam is what [OpenTeam] wraps when no team has the name.
var ErrNoTeam = team.ErrNoTeam

// IsRefused reports whether an error is a rule, a hook, a limit or a teammate
// saying no, and not a failure. The ciurma command exits with 3 for these.
func IsRefused(err error) bool { return team.IsRefused(err) }

// OpenTeam returns the team of that name, running or not. An empty root is the
// one that the ciurma command uses: $CIURMA_HOME, $CLAUDE_CONFIG_DIR or ~/.claude.
func OpenTeam(root, name string) (_ Team, err error) {
	if root == "" {
		root, err = team.Root()
	} else {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return Team{}, err
	}
	return team.Named(root, name)
}

// Caller returns whoever runs this process, as an actor in t. That is a member
// if the process runs under one, and the user otherwise.
func Caller(t Team) (Actor, error) { return team.Identify().Actor(t, "") }

// Agents returns the values of --agent.
func Agents() []string { return drivers.Names() }

// TeammateModes returns the values of --teammate-mode.
func TeammateModes() []string { return terminals.Modes() }

// convert returns the items of a list as the released type that mirrors theirs.
func convert[From, To any](list []From, mirror func(From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = mirror(item)
	}
	return converted
}
