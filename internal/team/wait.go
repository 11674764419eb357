package team

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// AwaitTasks returns once every task is completed and has its result, and fails
// once none of the rest can proceed. It calls seen with each count on the way.
// The waiter, if it is a member, is counted on for none of them. An empty list
// is not taken for done while a model lead is in its first turn.
func (t Team) AwaitTasks(ctx context.Context, waiter string, seen func(Progress)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rung := t.Watch(ctx)
	for stuckBefore := false; ; {
		v, err := t.View()
		if err != nil {
			return err
		}
		list, err := t.Tasks()
		if err != nil {
			return err
		}
		progress := list.Progress()
		seen(progress)
		if v.Meta.Forming && v.Condition.supervised() { // its list and its roster are not whole yet
			if err := await(ctx, rung); err != nil {
				return fmt.Errorf("the crew is still starting: %w", err)
			}
			continue
		}
		if progress.Total == 0 && waiter != Lead && v.Member(Lead).inFirstTurn() {
			if err := awaitFirstTurn(ctx, rung); err != nil {
				return fmt.Errorf("the lead is in its first turn, and has made no task yet: %w", err)
			}
			continue
		}
		if progress.Completed == progress.Total {
			v.awaitLastResults(ctx, list, waiter)
			return nil
		}
		// The files are read one by one, so a change in between can look like a
		// standstill. One that is real is still there at a second look.
		stuck := !slices.ContainsFunc(list.Tasks, func(task Task) bool { return v.canProceed(task, waiter) })
		switch {
		case stuck && stuckBefore:
			return fmt.Errorf("no task can proceed (%s): %s", progress, v.obstacles(list))
		case !stuck:
			rested := time.After(list.Rest())
			if err := cmp.Or(await(ctx, rung), await(ctx, rested)); err != nil {
				return fmt.Errorf("%s: %w", progress, err)
			}
		}
		stuckBefore = stuck
	}
}

// TurnPatience is how long an idle model may take to begin a turn that it was given.
// Past that, its agent has taken the words for a command of its own, or cannot be reached.
const TurnPatience = 90 * time.Second

// inFirstTurn reports whether a model is in its first turn or in that of a resume's prompt, or may be about to begin it.
func (p Presence) inFirstTurn() bool {
	a := p.Activity
	due := a.PromptDue && (p.State != Idle || time.Since(p.Since) < TurnPatience)
	return p.Kind == Model && p.State.Alive() && (due || a.Turn == 0 && p.State == Starting || a.InTurn && (a.Turn == 1 || a.OnPrompt))
}

// awaitFirstTurn returns at the next change, or when it is time to give up on a prompt.
func awaitFirstTurn(ctx context.Context, rung <-chan struct{}) error {
	limited, cancel := context.WithTimeout(ctx, TurnPatience)
	defer cancel()
	_ = await(limited, rung) // either way, the caller looks again
	return context.Cause(ctx)
}

// awaitLastResults gives up in time, since a turn may go on to other work, or wait for the waiter.
func (v View) awaitLastResults(ctx context.Context, list TaskList, waiter string) {
	const patience = time.Minute
	var due []string
	for _, task := range list.Where(func(task Task) bool { return task.Notes.Result.DueTurn > 0 }) {
		due = append(due, task.ID)
	}
	if len(due) > 0 && v.Condition == TeamRunning {
		v.Team.AwaitResults(ctx, due, waiter, patience)
	}
}

func (v View) canProceed(task Task, without string) bool {
	return v.Condition.Live() && task.Open() && slices.ContainsFunc(v.Members, func(p Presence) bool {
		maySpawnOwner := p.Name == Lead && task.KeptFor(task.Owner)
		return !p.gone() && p.Name != without && (p.MayTake(task) || maySpawnOwner)
	})
}

// MayTake reports whether a task is the member's, or is nobody's and suits it.
func (m Member) MayTake(task Task) bool {
	return task.Owner == m.Name || task.Owner == "" && checkSuits(m, task.Task) == nil
}

// HasWorkFor reports whether a task that the member may take is ready or in progress.
func (l TaskList) HasWorkFor(m Member) bool {
	return slices.ContainsFunc(l.Tasks, func(task Task) bool { return task.Open() && m.MayTake(task) })
}

func (v View) obstacles(list TaskList) string {
	if !v.Condition.Live() {
		return "the team has " + string(v.Condition)
	}
	return unfinished(list)
}
