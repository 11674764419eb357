package team

import (
	"context"
	"slices"
	"time"

	"ciurma/internal/poll"
)

// Pause holds all mail, offers and spawns, and has the runners end the
// models' turns, each by its next tool boundary.
func (a Actor) Pause(ctx context.Context, reason string) error {
	if err := a.OnlyLead("pause the team"); err != nil {
		return err
	}
	return a.Team.updatePause(ctx, "paused: "+reason, func(m *Meta) error {
		m.Paused = reason
		return nil
	})
}

// AwaitPaused gives the models a moment to stop after a pause. It returns those
// that are still in a turn, and those that Continue alone will not set going again.
func (t Team) AwaitPaused(ctx context.Context) (unsettled []Presence) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = poll.Until(ctx, 50*time.Millisecond, func() bool { // after the moment, the last look stands
		v, _ := t.View() // of a team that cannot be read there is nothing to say
		unsettled = slices.DeleteFunc(v.Members, func(p Presence) bool {
			return p.Kind != Model || !p.State.Busy() && (!p.Activity.CutOff || p.Activity.NeedsPrompt == "")
		})
		return !slices.ContainsFunc(unsettled, func(p Presence) bool { return p.State == Working })
	})
	return unsettled
}

// Continue ends a pause. If maxTokens is not nil it is the new cap, and 0 is none.
func (a Actor) Continue(ctx context.Context, maxTokens *int64) error {
	if err := a.OnlyUser("continue a paused team"); err != nil {
		return err
	}
	v, err := a.Team.View()
	if err != nil {
		return err
	}
	return a.Team.updatePause(ctx, "continued", func(m *Meta) error {
		set(&m.MaxTokens, maxTokens)
		v.Meta.MaxTokens = m.MaxTokens
		if v.OverCap() != "" {
			return Refusef("the team has used %d tokens, and its cap is %d: raise it with 'ciurma continue --max-tokens N', or lift it with 0", v.Tokens().Spent(), m.MaxTokens)
		}
		m.Paused = ""
		return nil
	})
}

// SetCap changes the token cap of a running team, as [View.WithCap] says.
func (a Actor) SetCap(ctx context.Context, maxTokens int64) error {
	if err := a.OnlyUser("change the token cap"); err != nil {
		return err
	}
	v, err := a.Team.View()
	if err != nil {
		return err
	}
	return a.Team.updatePause(ctx, "has a new token cap", func(m *Meta) error {
		v.Meta = *m
		*m = v.WithCap(maxTokens)
		return nil
	})
}

// WithCap returns the team's record with another token cap. A team that
// was paused at the old one stays paused only if it has reached the new.
func (v View) WithCap(maxTokens int64) Meta {
	capped := v.pausedAtCap()
	v.Meta.MaxTokens = maxTokens
	if capped {
		v.Meta.Paused = v.OverCap()
	}
	return v.Meta
}

func (v View) pausedAtCap() bool { return v.Meta.Paused != "" && v.OverCap() != "" }

func (t Team) updatePause(ctx context.Context, event string, change func(*Meta) error) error {
	if err := t.UpdateMeta(ctx, change); err != nil {
		return err
	}
	t.Log(EventTeam, "", "team %s %s", t.Name, event)
	t.WakeAll()
	return nil
}

// WakeAll has every member look again at its mail and the task list.
func (t Team) WakeAll() {
	members, _ := t.OwnMembers() // one whose record is damaged looks again by itself
	for _, m := range members {
		t.Wake(m.Name)
	}
	t.tasksChanged()
}
