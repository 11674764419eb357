package team

import (
	"context"
	"os"
	"slices"
	"strconv"

	"ciurma/internal/retry"
)

// An Actor is someone acting on a team. Its methods apply the rules.
type Actor struct {
	Team   Team   `json:"team"`
	Name   string `json:"name"`            // a member's, User or System
	Spawn  string `json:"spawn,omitempty"` // if set, a later member of the same name is not this actor
	Person bool   `json:"person,omitempty"`

	// HookDepth is how many hooks deep the actor's process is.
	HookDepth int `json:"hookDepth,omitempty"`

	// Env is what hooks run with, in place of this process's environment.
	Env []string `json:"-"`

	// OnWriteFailure, if set, is told of a change that could not be written, and
	// the change is tried again until its context ends. Its hooks run only once.
	OnWriteFailure func(error) `json:"-"`

	crew bool // see Team.CrewActor
}

// Actor returns the caller as an actor in t. The user may act as any member.
func (c Caller) Actor(t Team, as string) (Actor, error) {
	a, err := c.actor(t, as)
	a.HookDepth, _ = strconv.Atoi(os.Getenv(envHookDepth)) // unset outside a hook
	return a, err
}

func (c Caller) actor(t Team, as string) (Actor, error) {
	a := Actor{Team: t, Name: c.Name, Spawn: c.Spawn, Person: c.Person}
	if c.Name == "" {
		return a, Refusef("ciurma cannot tell who is calling from inside this sandbox: use the team tools, or keep the CIURMA_ variables")
	}
	if c.Team != t {
		if !c.Person {
			return a, Refusef("you are a member of team %s, and cannot act on team %s", c.Team.Name, t.Name)
		}
		a.Name, a.Spawn = User, ""
	}
	if as == "" {
		return a, nil
	}
	if err := c.OnlyUser("use --as"); err != nil || as == a.Name {
		return a, err
	}
	if as == User {
		return Actor{Team: t, Name: User, Person: true}, nil
	}
	m, err := t.Member(as)
	return Actor{Team: t, Name: m.Name, Spawn: m.Spawn}, err
}

// System returns ciurma itself as an actor.
func (t Team) System() Actor { return Actor{Team: t, Name: System} }

// Leads reports whether the actor has the lead's say over members and tasks.
func (a Actor) Leads() bool { return a.Person || a.Name == Lead || a.Name == System }

// OnlyUser refuses what no agent may do.
func (a Actor) OnlyUser(do string) error { return onlyUser(a.Person, do) }

// OnlyLead refuses what no teammate may do.
func (a Actor) OnlyLead(do string) error {
	if a.Leads() {
		return nil
	}
	return Refusef("only the lead or the user may %s: ask %s", do, Lead)
}

func (a Actor) isMember() bool { return a.Name != User && a.Name != System }

func (a Actor) env() []string {
	if a.Env != nil {
		return slices.Clip(a.Env)
	}
	return os.Environ()
}

// A snapshot is the team and the actor as they stand at one moment.
type snapshot struct {
	Meta
	self Member // zero for the user outside and for ciurma
}

// load checks that the team is there and that the actor is still part of it.
func (a Actor) load() (s snapshot, err error) {
	if s.Meta, err = a.Team.liveMeta(); err != nil || !a.isMember() {
		return s, err
	}
	if s.self, err = a.Team.member(s.Meta, a.Name); err != nil {
		return s, err
	}
	switch {
	case a.Spawn != "" && a.Spawn != s.self.Spawn:
		err = Refusef("this process belongs to an earlier member named %s, which has left the team", a.Name)
	case s.self.Phase.Down():
		err = Refusef("%s has %s, and can no longer act in the team", a.Name, s.self.Phase)
	}
	return s, err
}

// Check refuses an actor that is no longer part of the team.
func (a Actor) Check() error {
	_, err := a.load()
	return err
}

// change runs fn under the team's lock, once load has passed again.
func (a Actor) change(ctx context.Context, fn func(snapshot) error) error {
	if !exists(a.Team.privatePath()) {
		// Taking the lock would make a folder for a team that may not exist.
		if _, err := a.load(); err != nil {
			return err
		}
	}
	return retry.While(ctx, a.triesAgain, func() error {
		return a.Team.lockedWithin(ctx, func() error {
			s, err := a.load()
			if err != nil {
				return err
			}
			return fn(s)
		})
	})
}

func (a Actor) triesAgain(err error) bool {
	if a.OnWriteFailure == nil || !IsWriteFailure(err) {
		return false
	}
	a.OnWriteFailure(err)
	return true
}
