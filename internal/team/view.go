package team

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ciurma/internal/proc"
	"ciurma/internal/statefile"
)

// A Condition is the state of a team as a whole.
type Condition string

// The conditions of a team.
const (
	TeamRunning  Condition = "running"
	TeamPaused   Condition = "paused"
	TeamOrphaned Condition = "orphaned" // members live on, but the supervisor is gone
	TeamCrashed  Condition = "crashed"  // nothing lives, and it did not end in order
	TeamEnded    Condition = "ended"
	TeamExternal Condition = "external" // another program runs it
)

// Live reports whether some process of the team is running, or may be.
func (c Condition) Live() bool { return c != TeamCrashed && c != TeamEnded }

// supervised reports whether the team has its supervisor.
func (c Condition) supervised() bool { return c == TeamRunning || c == TeamPaused }

// A Presence is a member as it is right now.
type Presence struct {
	Member
	Activity Activity
	State    State
	Reason   string
	Since    time.Time
	Troubles Troubles // Reason begins with them

	// View fills these in.
	Mail    []Mail
	Damaged bool // its inbox has more than whole messages in it
}

// Model returns the model that the member last reported, or else was launched with.
func (p Presence) Model() string { return cmp.Or(p.Activity.Model, p.Options.Model) }

// Mode returns the permission mode that the member last reported, or else was launched in.
func (p Presence) Mode() Mode { return cmp.Or(p.Activity.Mode, p.Options.Mode) }

// ModeName is Mode as a person types it. It is empty for a member with no model, which asks for nothing.
func (p Presence) ModeName() string {
	if p.Kind == Worker || p.Kind == Command {
		return ""
	}
	return p.Mode().Name()
}

// Doing returns the member's current tool call or last words, in one short line that is safe to show.
func (p Presence) Doing() string { return p.Activity.Recent.Line() }

// Free reports whether the member is idle with nothing on its way to wake it.
func (p Presence) Free() bool {
	return p.State == Idle && !slices.ContainsFunc(p.Mail, func(m Mail) bool { return !m.Marks.Quiet })
}

// gone reports whether the member has stopped, or has crashed and is not about to be restarted.
func (p Presence) gone() bool {
	return p.State == Stopped || p.State == Crashed && p.Phase != PhaseRecovering
}

// A View is a team at one moment. Who is alive comes from the locks that the
// kernel holds for them, never from what was stored.
type View struct {
	Team      Team
	Meta      Meta
	Condition Condition
	Members   []Presence
	Problems  []string // what could not be read
}

// View looks at the team.
func (t Team) View() (View, error) {
	meta, err := t.Meta()
	if err != nil {
		return View{}, err
	}
	v := View{Team: t, Meta: meta}
	members, err := t.members(meta)
	v.problem(err)
	for _, m := range members {
		// Mail is read before activity: a runner says that it is working before it
		// acknowledges, so a member that has just been woken never looks free.
		box := t.inbox(m.Name)
		if meta.Ended() {
			box = t.savedInbox(m.Name)
		}
		mail, report, err := t.peekAt(box)
		v.problem(err)
		if report.Damage != "" {
			v.problem(fmt.Errorf("the inbox of %s is damaged: %s", m.Name, report.Damage))
		}
		p := t.presence(meta, m)
		if p.State.Alive() {
			mail = p.Activity.withoutUnsaved(mail)
		}
		p.Mail, p.Damaged = mail, report.Damage != ""
		v.Members = append(v.Members, p)
	}
	v.Condition, err = t.condition(meta, members)
	return v, err
}

func (v *View) problem(err error) {
	if err != nil {
		v.Problems = append(v.Problems, err.Error())
	}
}

// Member returns one member, or a zero Presence if there is none of that name.
func (v View) Member(name string) Presence {
	if i := slices.IndexFunc(v.Members, func(p Presence) bool { return p.Name == name }); i >= 0 {
		return v.Members[i]
	}
	return Presence{}
}

// Tokens returns what the whole team has used, as far as it is known.
func (v View) Tokens() Tokens {
	total := v.Meta.FormerTokens
	for _, p := range v.Members {
		if used := p.Activity.Tokens(); used != nil {
			total = total.Plus(*used)
		}
	}
	return total
}

// SupervisorLockFile is held by the supervisor, and by whoever cleans up after one.
func (t Team) SupervisorLockFile() string { return t.privatePath("supervisor") }

// Supervised reports whether the team's supervisor is alive.
func (t Team) Supervised() (bool, error) { return statefile.IsHeld(t.SupervisorLockFile()) }

func (t Team) condition(meta Meta, members []Member) (Condition, error) {
	if meta.External {
		if t.abandoned() {
			return TeamCrashed, nil
		}
		return TeamExternal, nil
	}
	supervised, err := t.Supervised()
	switch {
	case supervised && meta.Paused != "":
		return TeamPaused, nil
	case supervised:
		return TeamRunning, nil
	case meta.Ended():
		return TeamEnded, err
	case slices.ContainsFunc(members, func(m Member) bool { held, _ := t.RunnerAlive(m.Name); return held }):
		return TeamOrphaned, err
	}
	return TeamCrashed, err
}

// abandoned reports whether the lead of another program's team is known to be dead.
func (t Team) abandoned() bool {
	c, _ := t.readConfig()
	if c.LeadProcess == nil {
		return false
	}
	// A pid from a container means nothing here.
	_, theirs, _ := strings.Cut(c.LeadProcess.PIDSpace, "#pid:")
	return (theirs == "" || "pid:"+theirs == proc.Namespace()) && !proc.Exists(c.LeadProcess.PID)
}

func (t Team) presence(meta Meta, m Member) Presence {
	p := Presence{Member: m, Reason: m.Reason, Since: m.Since}
	if m.Kind == Guest {
		p.State, p.Reason, p.Since = Unknown, "another program runs it", m.JoinedAt
		if meta.External && t.abandoned() {
			p.Reason = "the program that ran it is gone"
		}
		return p
	}
	alive, err := t.RunnerAlive(m.Name)
	activity, damage := t.Activity(m.Name)
	p.Activity = activity
	switch {
	case m.Phase == PhaseStopped:
		p.State = Stopped
	case m.Phase == PhaseCrashed || m.Phase == PhaseRecovering:
		p.State = Crashed
	case meta.Ended():
		p.State, p.Reason, p.Since = Stopped, "the team ended", meta.EndedAt
	case err != nil || damage != nil:
		p.State, p.Reason = Unknown, cmp.Or(err, damage).Error()
	case !alive:
		p.State, p.Reason = t.stateWithoutRunner(m)
	case m.Phase == PhaseStopping:
		p.State = Stopping
	case activity.State == "" || m.Phase == PhaseStarting && activity.Since.Before(m.Since):
		p.State = Starting
	default:
		p.State, p.Reason, p.Since, p.Troubles = activity.State, activity.why(), activity.Since, activity.Troubles
	}
	if !p.State.Alive() || p.Activity.Since.Before(m.Since) && p.State == Starting {
		p.Activity.PID = 0
		p.Activity.Recent.End("", CallUnfinished, time.Time{}) // a runner that was killed could not say so
	}
	return p
}

// stateWithoutRunner judges a member that should be running and has no runner.
func (t Team) stateWithoutRunner(m Member) (State, string) {
	supervised, _ := t.Supervised()
	switch {
	case supervised && m.Phase == PhaseStarting:
		return Starting, cmp.Or(m.Reason, "its pane is opening")
	case supervised && m.Phase == PhaseStopping:
		return Stopping, m.Reason
	}
	return Crashed, "its runner is gone"
}
