package team

// This file finds a team's processes by what the kernel says of them: the locks
// that they hold, their arguments and their environment. It works with the
// team's files and the run folders gone.

import (
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/environ"
	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/spelling"
)

// SupervisorPID returns the team's living supervisor, or 0. That is the process
// which has both the supervisor's lock and a run folder.
func (t Team) SupervisorPID() int {
	meta, _ := t.Meta() // without it there is no pid to try first
	if supervised, _ := t.Supervised(); supervised && rundir.Of(meta.Supervisor).Live() {
		if holder := proc.FlockHolder(t.SupervisorLockFile()); holder == 0 || holder == meta.Supervisor {
			return meta.Supervisor
		}
	}
	for pid, locks := range proc.Flocks() {
		if t.supervisedBy(pid, locks) {
			return pid
		}
	}
	return 0
}

// supervisedBy reports whether the process that holds locks is the team's
// supervisor. Its run folder or the root may have been moved, locks and all.
func (t Team) supervisedBy(pid int, locks []string) bool {
	holds := func(suffix string) bool {
		return slices.ContainsFunc(locks, func(lock string) bool { return strings.HasSuffix(lock, suffix) })
	}
	lock := t.SupervisorLockFile()
	if !holds(lastElements(rundir.Of(pid).LockFile(), 1)) || !holds(lastElements(lock, 1)) {
		return false
	}
	if slices.Contains(locks, resolvedPart(lock)) {
		return t.sharesRootWith(pid)
	}
	return holds(lastElements(lock, 2)) && slices.ContainsFunc(t.Runners(), func(runner int) bool { return proc.Parent(runner) == pid })
}

// lastElements returns the end of a path, from the slash before its last n elements.
func lastElements(path string, n int) string {
	elements := strings.Split(path, "/")
	return "/" + strings.Join(elements[len(elements)-n:], "/")
}

// Runners returns the team's runners.
func (t Team) Runners() []int {
	return slices.DeleteFunc(proc.All(), func(pid int) bool { return !t.is(runnerOf(pid)) || !t.sharesRootWith(pid) })
}

// Processes returns the family of the team's runners, of all that they have
// seen, and of all that carries the mark of one of its members. The supervisor is not part of it.
func (t Team) Processes() proc.Family {
	members, _ := t.OwnMembers() // the processes of the others are known by their PATH
	return proc.Family{Known: t.censuses(), Includes: func(pid int) bool {
		env := proc.Environ(pid)
		return (t.is(runnerOf(pid)) || t.is(markedBy(env))) && t.sharesRootWith(pid) ||
			slices.ContainsFunc(members, func(m Member) bool { return slices.Contains(env, SpawnMark(m.Spawn)) })
	}}
}

// runnerOf returns the team that a process is a runner of, or the zero Team.
func runnerOf(pid int) Team {
	args := proc.Args(pid)
	if len(args) != 3 || args[1] != "runner" {
		return Team{}
	}
	private := filepath.Dir(filepath.Dir(args[0]))
	t := Team{Root: filepath.Dir(filepath.Dir(private)), Name: filepath.Base(private)}
	if filepath.Dir(args[0]) != t.BinDir() {
		return Team{}
	}
	return t
}

// markedBy returns the team whose runner made env, or the zero Team. The team's
// name is not enough, since a script sets that to address another team.
func markedBy(env []string) Team {
	t := Team{Root: environ.Get(env, EnvHome), Name: environ.Get(env, EnvTeam)}
	if environ.Get(env, EnvSpawn) == "" || !slices.Contains(filepath.SplitList(environ.Get(env, "PATH")), t.BinDir()) {
		return Team{}
	}
	return t
}

// is reports whether other is the same team, by whichever path.
func (t Team) is(other Team) bool {
	return t.Name == other.Name && spelling.Same(resolvedPart(t.Root), resolvedPart(other.Root))
}

// sharesRootWith is false for a process in a container that has a root of its own at the same path.
func (t Team) sharesRootWith(pid int) bool { return !proc.SeesAnother(pid, resolvedPart(t.Root)) }

// FindByProcesses is Named, or with no name Find, for a team whose files may be
// damaged or gone. It finds only one that has a process, and by directory none
// that Find can see: a process's directory is only a guess at its team's.
func FindByProcesses(root, name, dir string) (_ Team, found bool) {
	if name != "" {
		t := Team{Root: root, Name: name}.asListed()
		return t, CheckName(name) == nil && (t.SupervisorPID() != 0 || len(t.Processes().PIDs()) > 0)
	}
	var teams []Summary
	for _, pid := range proc.All() {
		env := proc.Environ(pid)
		t := Team{Root: root, Name: environ.Get(env, EnvTeam)}
		if t.Name != "" && t.is(markedBy(env)) && t.sharesRootWith(pid) {
			teams = append(teams, Summary{Team: t, Dir: environ.Get(env, "PWD")})
		}
	}
	teams = near(slices.DeleteFunc(teams, func(s Summary) bool { return s.Team.listedAsLive() }), dir)
	if len(teams) == 0 || slices.ContainsFunc(teams, func(s Summary) bool { return s.Team != teams[0].Team }) {
		return Team{}, false
	}
	return teams[0].Team, true
}

// listedAsLive reports whether the team is among those that Find chooses from.
func (t Team) listedAsLive() bool {
	s := Summary{Team: t}
	return exists(t.sharedDir()) && s.fill() == nil && s.State.Live()
}

// resolvedPart follows the links in as much of path as still exists.
func resolvedPart(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolvedPart(parent), filepath.Base(path))
	}
	return path
}
