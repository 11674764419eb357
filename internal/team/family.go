package team

// A member's family is all that it has started. Its runner keeps a census of
// them, for whoever must know an orphan whose environment says nothing.

import (
	"os"

	"ciurma/internal/lossless"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
)

// NewFamily returns the record in which c's runner, the calling process, keeps its census.
func (c Caller) NewFamily() (f rundir.Family, err error) {
	f = rundir.NewFamily(os.Getpid(), SpawnMark(c.Spawn))
	f.Caller, err = lossless.Marshal(c)
	return f, err
}

// callerOf returns who a family's processes are, and false for a job's.
func callerOf(f rundir.Family) (c Caller, ok bool) {
	ok = lossless.Unmarshal(f.Caller, &c) == nil
	return c, ok
}

// identifyOrphan returns the member in whose family the calling process is.
func identifyOrphan() (Caller, bool) {
	descent := proc.OwnDescent()
	var person Caller
	for _, f := range rundir.Families() {
		if !descent.From(f.Census) {
			continue
		}
		switch c, ok := callerOf(f); {
		case ok && !c.Person:
			return c, true
		case ok && c.Spawn == os.Getenv(EnvSpawn): // or else it may be of a team that was started under this lead
			person = c
		}
	}
	return person, person.Person
}

// censuses returns what the team's runners, living or dead, have seen of their members' families.
func (t Team) censuses() (known []proc.Census) {
	for _, f := range rundir.Families() {
		if c, ok := callerOf(f); ok && t.is(c.Team) && t.sharesRootWith(f.Head) {
			known = append(known, f.Census)
		}
	}
	return known
}
