package team

import (
	"os"

	"ciurma/internal/diag"
	"ciurma/internal/lossless"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/statefile"
)

// The variables that a member's processes have.
const (
	EnvHome   = "CIURMA_HOME"
	EnvTeam   = "CIURMA_TEAM"
	EnvMember = "CIURMA_MEMBER"
	EnvSpawn  = "CIURMA_SPAWN"
)

const callerFile = "caller.json"

// A Caller is whoever runs this process.
type Caller struct {
	Team   Team   `json:"team"` // zero outside every runner
	Name   string `json:"name"`
	Spawn  string `json:"spawn"`
	Agent  string `json:"agent"`
	Person bool   `json:"person"`

	// Runner is the folder of the nearest runner, if one is in sight.
	Runner rundir.Dir `json:"-"`
}

// CallerFor returns who the processes of a member are. Those under a command
// lead are the user.
func (t Team) CallerFor(m Member) Caller {
	return Caller{Team: t, Name: m.Name, Spawn: m.Spawn, Agent: m.Agent, Person: m.Name == Lead && m.Kind == Command}
}

// Declare makes c the identity of every descendant of the process that owns dir.
func (c Caller) Declare(dir rundir.Dir) error {
	data, err := lossless.Marshal(c)
	if err != nil {
		return err
	}
	return statefile.Publish(dir.File(callerFile), data)
}

// Identify finds out who is calling. The nearest runner among the caller's
// ancestors says, whatever the environment claims.
func Identify() Caller {
	t := Team{Root: os.Getenv(EnvHome), Name: os.Getenv(EnvTeam)}
	var runner rundir.Dir // set if the nearest one has lost its files
	for pid := range proc.Ancestors() {
		c := Caller{Runner: rundir.Of(pid)}
		if statefile.ReadJSON(c.Runner.File(callerFile), maxFile, &c) == nil && c.Runner.Live() {
			return c
		}
		if own := runnerOf(pid); own != (Team{}) {
			t, runner = own, c.Runner
			break
		}
	}
	// An agent's sandbox may hide its ancestors, and an orphan has lost them.
	// Neither turns into the user by that.
	if runner == "" {
		if c, known := identifyOrphan(); known {
			return c
		}
	}
	spawn := os.Getenv(EnvSpawn)
	if spawn == "" && runner == "" && !rundir.OutOfSight() {
		return Caller{Name: User, Person: true}
	}
	diag.Fallback("knowing the caller by its environment", "no runner among its ancestors says who it is")
	if m, err := t.readMember(os.Getenv(EnvMember)); err == nil && m.Spawn == spawn {
		return Caller{Team: t, Name: m.Name, Spawn: spawn, Agent: m.Agent, Runner: runner}
	}
	return Caller{Team: t} // with no name, it can change nothing
}

// Env returns the variables that tell a member's processes who they are.
func (c Caller) Env() []string {
	return []string{EnvHome + "=" + c.Team.Root, EnvTeam + "=" + c.Team.Name, EnvMember + "=" + c.Name, SpawnMark(c.Spawn)}
}

// SpawnMark is the environment entry by which a spawn's processes can be found.
func SpawnMark(spawn string) string { return EnvSpawn + "=" + spawn }

// OnlyUser refuses what no agent may do.
func (c Caller) OnlyUser(do string) error { return onlyUser(c.Person, do) }

func onlyUser(person bool, do string) error {
	if person {
		return nil
	}
	return Refusef("only the user may %s: ask them to do it from a terminal of their own, outside the agents' panes", do)
}
