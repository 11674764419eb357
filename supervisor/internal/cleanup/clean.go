// Package cleanup ends teams from outside, whether or not their supervisor
// answers, and removes what dead teams left. It deletes no work.
package cleanup

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"ciurma/internal/rundir"
	"ciurma/internal/settings"
	"ciurma/internal/team"
)

// A Leftover is something that a dead team left.
type Leftover struct {
	Team   string `json:"team"`
	What   string `json:"what"`
	Action string `json:"action"` // "ended", "removed" or "kept"
}

// What Clean can do with a leftover.
const (
	ended   = "ended"
	removed = "removed"
	kept    = "kept"
)

// Options say what Clean may touch.
type Options struct {
	Root   string
	Env    []string
	Team   string // if empty, every team
	DryRun bool   // only list
}

// Clean ends the teams that crashed, which can still be resumed, and removes
// those that ended more than cleanupPeriodDays ago. It never touches a live
// team or another program's, and deletes no work.
func Clean(ctx context.Context, o Options) ([]Leftover, error) {
	teams, err := team.List(o.Root)
	found := []Leftover{}
	for _, s := range teams {
		switch {
		case ctx.Err() != nil:
		case s.Meta.External || o.Team != "" && o.Team != s.Name:
		case s.State == team.TeamDamaged:
			found = append(found, Leftover{s.Name, s.Error, kept})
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
	return found, cmp.Or(err, cutShort(ctx, found))
}

// cutShort keeps a clean that was cancelled, or timed out, from passing for a success.
func cutShort(ctx context.Context, found []Leftover) error {
	if ctx.Err() == nil {
		return nil
	}
	err := fmt.Errorf("not every team was cleaned: %w", context.Cause(ctx))
	for _, l := range found {
		if l.Action == kept {
			err = fmt.Errorf("%w\n%s: %s", err, l.Team, l.What)
		}
	}
	return err
}

func (o Options) cleanCrashed(ctx context.Context, s team.Summary) []Leftover {
	crashed := Leftover{s.Name, "a team that crashed, and any process or pane of it; its tasks and history stay, and it can be resumed", ended}
	if o.DryRun {
		return []Leftover{crashed}
	}
	lines, err := EndCrashed(ctx, s.Team, o.Env)
	if err != nil {
		return []Leftover{{s.Name, err.Error(), kept}}
	}
	return append([]Leftover{crashed}, keptLeftovers(s.Name, lines)...)
}

func (o Options) cleanEnded(ctx context.Context, s team.Summary) []Leftover {
	days, expired := o.expired(s)
	old := Leftover{s.Name, fmt.Sprintf("the tasks and history of a team that ended over %d days ago", days), removed}
	if o.DryRun {
		if expired {
			return []Leftover{old}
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
	if lines := s.Team.RemoveWorktrees(ctx, team.All); len(lines) > 0 || !expired {
		return keptLeftovers(s.Name, lines)
	}
	if err := s.Team.Erase(); err != nil {
		return []Leftover{{s.Name, err.Error(), kept}}
	}
	return []Leftover{old}
}

// expired applies the settings of the team's own folder. If those cannot be read, it has not.
func (o Options) expired(s team.Summary) (days int, expired bool) {
	config, err := settings.Load(settings.Sources{Root: o.Root, Dir: s.Dir, Env: o.Env})
	days = config.CleanupPeriodDays
	return days, err == nil && days > 0 && s.Team.Untouched() > time.Duration(days)*24*time.Hour
}

func keptLeftovers(name string, lines []string) (found []Leftover) {
	for _, line := range lines {
		found = append(found, Leftover{name, line, kept})
	}
	return found
}

// Expire is the part of Clean that a start does: it removes the ended teams
// that are past their time, but for the one about to be used again.
func Expire(ctx context.Context, root string, env []string, except string) (remarks []string) {
	o := Options{Root: root, Env: env}
	teams, _ := team.List(root) // 'ciurma clean' reports what cannot be read
	for _, s := range teams {
		if s.State != team.TeamEnded || s.Name == except {
			continue
		}
		if _, expired := o.expired(s); expired {
			for _, l := range o.cleanEnded(ctx, s) {
				if l.Action == kept {
					remarks = append(remarks, "team "+l.Team+": "+l.What)
				}
			}
		}
	}
	return remarks
}
