package lead

// This file makes the members and tasks of a crew: all of them before the lead
// starts and before any work does, or none.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"ciurma/internal/crew"
	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lifecycle"
)

// A crewStart is a crew on its way up.
type crewStart struct {
	*supervisor
	actor   team.Actor
	spawns  []*crewSpawn
	taskIDs map[string]string // of those that have been added, by key
}

// A crewSpawn is the spawn of one of a crew's members.
type crewSpawn struct {
	given  crew.Member
	plan   spawnPlan
	member *member // nil until it has its name
}

func spawnRequest(m crew.Member) control.SpawnRequest {
	return control.SpawnRequest{
		Name: m.Name, Agent: m.Agent, Role: m.Role, Model: m.Model, PermissionMode: m.PermissionMode,
		Prompt: m.Prompt, Plan: m.Plan, Worktree: m.Worktree, Dir: m.Dir, Words: m.Args,
	}
}

// startCrew returns once the crew is up and at work, or has been taken back.
func (s *supervisor) startCrew() (err error) {
	if s.Crew == nil {
		return nil
	}
	c := &crewStart{supervisor: s, actor: s.Team.CrewActor(s.agentEnv), taskIDs: map[string]string{}}
	for _, m := range s.Crew.Members {
		c.spawns = append(c.spawns, &crewSpawn{given: m})
	}
	s.console.Lend(func() { err = c.start() }) // so that Ctrl-C is a signal while there is no lead to take it
	if err == nil {
		s.started = c
	}
	return err
}

func (c *crewStart) start() error {
	// What may be slow is done for all at once, and the rest in the file's order.
	for _, step := range []func() error{
		c.atOnce(c.planMember), c.inOrder(c.reserve), c.atOnce(c.makeWorktree), c.inOrder(c.join),
		c.addTasks, c.inOrder(c.launch), c.atOnce(c.awaitUp), c.letWork,
	} {
		if err := step(); err != nil {
			c.undo()
			return err
		}
	}
	return nil
}

// A crewStep is a part of one member's spawn.
type crewStep func(context.Context, *crewSpawn) error

func (c *crewStart) inOrder(step crewStep) func() error {
	return func() error {
		for _, spawn := range c.spawns {
			if err := step(c.ctx, spawn); err != nil {
				return c.failure(spawn.given.Line, err)
			}
		}
		return nil
	}
}

// atOnce gives up on the others at the first failure, and returns that.
func (c *crewStart) atOnce(step crewStep) func() error {
	return func() error {
		ctx, fail := context.WithCancelCause(c.ctx)
		defer fail(nil)
		var all sync.WaitGroup
		for _, spawn := range c.spawns {
			all.Go(func() {
				if err := step(ctx, spawn); err != nil {
					fail(c.failure(spawn.given.Line, err))
				}
			})
		}
		all.Wait()
		return cmp.Or(c.cutShort(), context.Cause(ctx))
	}
}

func (c *crewStart) failure(line int, err error) error {
	return cmp.Or(c.cutShort(), fmt.Errorf("%s:%d: %w", c.Crew.File, line, err))
}

// cutShort returns an error if the team is ending, which is then why a step has failed.
func (c *crewStart) cutShort() error {
	if c.ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("the team was ended before its crew was up: %w", context.Cause(c.ctx))
}

func (c *crewStart) planMember(ctx context.Context, spawn *crewSpawn) (err error) {
	spawn.plan, err = c.planSpawn(ctx, c.actor, spawnRequest(spawn.given))
	return err
}

func (c *crewStart) reserve(_ context.Context, spawn *crewSpawn) error {
	m := c.newMember(spawn.plan.Member, false)
	err := c.reserveName(m)
	if err == nil {
		spawn.member = m
	}
	return err
}

func (c *crewStart) makeWorktree(ctx context.Context, spawn *crewSpawn) (err error) {
	spawn.member.do(func() { err = spawn.member.makeWorktree(ctx, &spawn.plan) })
	return err
}

func (c *crewStart) join(ctx context.Context, spawn *crewSpawn) (err error) {
	spawn.member.do(func() { err = spawn.member.join(ctx, c.actor, spawn.plan.Prompt, "") })
	return err
}

func (c *crewStart) addTasks() error {
	for _, task := range c.Crew.Tasks {
		added, err := c.actor.AddTask(c.ctx, team.Edit{
			Subject: &task.Subject, Description: &task.Description, After: new(c.idsOf(task.After)),
			Owner: new(ownerOf(c.Crew, task)), Run: &task.Run, Files: &task.Files,
		})
		if err != nil {
			return c.failure(task.Line, err)
		}
		c.taskIDs[task.Key] = added.ID
	}
	return nil
}

func (c *crewStart) idsOf(keys []string) (ids []string) {
	for _, key := range keys {
		ids = append(ids, c.taskIDs[key])
	}
	return ids
}

// ownerOf returns the owner that a task names, or else the member that names the task.
func ownerOf(c *crew.Crew, task crew.Task) string {
	if i := slices.IndexFunc(c.Members, func(m crew.Member) bool { return m.Task == task.Key }); i >= 0 {
		return cmp.Or(task.Owner, c.Members[i].Name)
	}
	return task.Owner
}

// launch opens the member's pane. It does not wait for the member.
func (c *crewStart) launch(_ context.Context, spawn *crewSpawn) (err error) {
	m := spawn.member
	m.do(func() {
		m.fire(lifecycle.Begin, "")
		if m.life.Phase == lifecycle.New {
			err = control.ErrEnding
		}
	})
	return err
}

func (c *crewStart) awaitUp(ctx context.Context, spawn *crewSpawn) error {
	return spawn.member.awaitSpawned(ctx)
}

func (c *crewStart) letWork() error {
	for _, spawn := range c.spawns {
		c.logRemarks(spawn.plan)
	}
	return c.Team.Formed(c.ctx)
}

// undo takes back whatever was made, the tasks first, since they would keep a worktree.
func (c *crewStart) undo() {
	ctx := context.WithoutCancel(c.ctx)
	for _, task := range slices.Backward(c.Crew.Tasks) {
		if id, added := c.taskIDs[task.Key]; added {
			diag.Ignore("take back a crew's task", c.Team.System().RemoveTask(ctx, id)) // the team is then kept, and shows it
		}
	}
	var all sync.WaitGroup
	for _, spawn := range c.spawns {
		if m := spawn.member; m != nil {
			all.Go(func() {
				m.do(m.takeBack)
				_, _ = m.await(ctx, lifecycle.Phase.Settled) // ctx never ends
			})
		}
	}
	all.Wait()
}

// takeBack undoes a spawn, however far it has come.
func (m *member) takeBack() {
	m.life.Spawned = false
	switch phase := m.life.Phase; {
	case phase == lifecycle.Aborted:
	case phase == lifecycle.New, phase == lifecycle.Recovering, phase.Settled():
		m.life.Phase = lifecycle.Aborted
		m.after(0, nil)
		m.undoSpawn()
	default:
		m.fire(lifecycle.Force, "its crew did not start")
	}
}
