package supervisor

import (
	"context"
	"fmt"
	"time"

	"ciurma/internal/proc"
	"ciurma/internal/rundir"
	"ciurma/internal/settings"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
)

// endCrashedTeam ends a team that has no supervisor, and returns a line about each
// worktree that it kept. Processes are known by their mark and panes by their
// tag: nothing is ended for having an id that the team once had.
func endCrashedTeam(ctx context.Context, t team.Team, env []string) (kept []string, err error) {
	lock, err := takeCharge(ctx, t)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	meta, err := t.Meta()
	if err != nil {
		return nil, err
	}
	if err := t.End(); err != nil {
		return nil, err
	}
	members, _ := t.OwnMembers() // one that cannot be read ends after its grace period
	t.WakeAll()
	awaitRunners(t, members...)
	places := []panes.Place{meta.Place}
	for _, m := range members {
		proc.Family{Mark: team.SpawnMark(m.Spawn)}.End(runner.SweepGrace)
		places = append(places, m.Place)
	}
	kept = t.RemoveWorktrees(ctx, team.All)
	rundir.Prune()
	for _, place := range distinct(places) {
		if backend := reach(env, place); backend != nil {
			if err := backend.Release(ctx); err != nil {
				kept = append(kept, fmt.Sprintf("could not ask %s for the team's panes: %v", place.Backend, err))
			}
		}
	}
	return kept, nil
}

// A Leftover is something that a dead team left.
type Leftover struct {
	Team   string `json:"team"`
	What   string `json:"what"`
	Action string `json:"action"` // "ended", "removed" or "kept"
}

// CleanOptions say what Clean may touch.
type CleanOptions struct {
	Root   string
	Env    []string
	Team   string // if empty, every team
	DryRun bool   // only list
}

// Clean ends the teams that crashed, which can still be resumed, and removes
// those that ended more than cleanupPeriodDays ago. It never touches a live
// team or another program's, and deletes no work.
func Clean(ctx context.Context, o CleanOptions) ([]Leftover, error) {
	teams, err := team.List(o.Root)
	found := []Leftover{}
	for _, s := range teams {
		switch {
		case s.Meta.External || o.Team != "" && o.Team != s.Name:
		case s.State == team.TeamDamaged:
			found = append(found, Leftover{s.Name, s.Error, "kept"})
		case s.State == team.TeamCrashed:
			found = append(found, o.cleanCrashed(ctx, s)...)
		case s.State == team.TeamEnded:
			found = append(found, o.cleanEnded(ctx, s)...)
		}
	}
	if !o.DryRun {
		rundir.Prune()
		team.PruneStubs(o.Root)
	}
	return found, err
}

func (o CleanOptions) cleanCrashed(ctx context.Context, s team.Summary) []Leftover {
	ended := Leftover{s.Name, "a team that crashed, and any process or pane of it; its tasks and history stay, and it can be resumed", "ended"}
	if o.DryRun {
		return []Leftover{ended}
	}
	kept, err := endCrashedTeam(ctx, s.Team, o.Env)
	if err != nil {
		return []Leftover{{s.Name, err.Error(), "kept"}}
	}
	return append([]Leftover{ended}, keptLeftovers(s.Name, kept)...)
}

func (o CleanOptions) cleanEnded(ctx context.Context, s team.Summary) []Leftover {
	days, expired := o.expired(s)
	removed := Leftover{s.Name, fmt.Sprintf("the tasks and history of a team that ended over %d days ago", days), "removed"}
	if o.DryRun {
		if expired {
			return []Leftover{removed}
		}
		return nil
	}
	lock, err := s.Team.HoldSupervisorLock()
	if err != nil {
		return nil // it has just been resumed
	}
	defer lock.Release()
	if meta, err := s.Team.Meta(); err != nil || !meta.Ended() {
		return nil
	}
	if kept := s.Team.RemoveWorktrees(ctx, team.All); len(kept) > 0 || !expired {
		return keptLeftovers(s.Name, kept)
	}
	if err := s.Team.Erase(); err != nil {
		return []Leftover{{s.Name, err.Error(), "kept"}}
	}
	return []Leftover{removed}
}

// expired applies the settings of the team's own folder. If those cannot be read, it has not.
func (o CleanOptions) expired(s team.Summary) (days int, expired bool) {
	config, err := settings.Load(settings.Sources{Root: o.Root, Dir: s.Dir, Env: o.Env})
	days = config.CleanupPeriodDays
	return days, err == nil && s.Team.Untouched() > time.Duration(days)*24*time.Hour
}

func keptLeftovers(name string, lines []string) (found []Leftover) {
	for _, line := range lines {
		found = append(found, Leftover{name, line, "kept"})
	}
	return found
}

// expire is the part of Clean that a start does: it removes the ended teams
// that are past their time, but for the one about to be used again.
func expire(ctx context.Context, root string, env []string, spare string) (remarks []string) {
	o := CleanOptions{Root: root, Env: env}
	teams, _ := team.List(root) // 'ciurma clean' reports what cannot be read
	for _, s := range teams {
		if s.State != team.TeamEnded || s.Name == spare {
			continue
		}
		if _, expired := o.expired(s); expired {
			for _, l := range o.cleanEnded(ctx, s) {
				if l.Action == "kept" {
					remarks = append(remarks, "team "+l.Team+": "+l.What)
				}
			}
		}
	}
	return remarks
}
