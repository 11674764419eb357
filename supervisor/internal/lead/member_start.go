package lead

// This file is a member's start, from top to bottom: a spawn, the launch that
// it leads to, and the other ways to a launch.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"ciurma/internal/color"
	"ciurma/internal/diag"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// spawn adds a teammate, and returns once it is up or visibly blocked. If it
// fails, no pane or roster entry is left.
func (s *supervisor) spawn(ctx context.Context, a team.Actor, r control.SpawnRequest) (control.Spawned, error) {
	plan, err := s.planSpawn(ctx, a, r)
	if err != nil {
		return control.Spawned{}, err
	}
	m := s.newMember(plan.Member, false)
	if err := s.reserveName(m); err != nil {
		return control.Spawned{}, err
	}
	m.do(func() {
		if err = m.makeWorktree(ctx, &plan); err == nil {
			err = m.join(ctx, a, plan.Prompt, r.Task)
		}
		if err == nil {
			m.fire(lifecycle.Begin, "")
		}
		if m.life.Phase == lifecycle.New {
			m.life.Phase, err = lifecycle.Aborted, cmp.Or(err, error(control.ErrEnding))
			m.undoJoin()
		}
	})
	if err != nil {
		return control.Spawned{}, err
	}
	if err := m.awaitSpawned(ctx); err != nil {
		return control.Spawned{}, err
	}
	s.logRemarks(plan)
	v, err := s.Team.View()
	p := v.Member(r.Name)
	spawned := control.Spawned{Name: p.Name, Agent: p.Agent, Model: p.Model(), Pane: p.PaneID, State: string(p.State), Reason: p.Reason, Dir: p.Folder, Remarks: plan.remarks}
	for _, loss := range p.Activity.Losses { // some show only once the agent runs
		spawned.Reason = cmp.Or(p.Activity.Reason, p.Activity.MailDelay) // a remark need not be said twice
		if !slices.Contains(spawned.Remarks, loss) {
			spawned.Remarks = append(spawned.Remarks, loss)
		}
	}
	if p.Tree != nil {
		spawned.Branch = p.Tree.Branch
	}
	return spawned, err
}

// logRemarks is for the user, when it is not they who spawn.
func (s *supervisor) logRemarks(plan spawnPlan) {
	for _, remark := range plan.remarks {
		s.outbox.log(team.EventMember, plan.Name, "%s: %s", plan.Name, remark)
	}
}

// reserveName gives a new member its name and a colour.
func (s *supervisor) reserveName(m *member) error {
	name := m.record.Name
	if guest, found := s.Team.GuestWithInbox(name); found {
		return team.Refusef("%s is a member that another program runs: choose another name", guest)
	}
	if err := s.reconcileFormer(name); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	uses := map[string]int{} // of each colour
	for otherName, other := range s.members {
		if strings.EqualFold(otherName, name) && (otherName != name || !other.settled()) {
			return team.Refusef("%s already exists: send it a message, or choose another name", otherName)
		}
		if !other.settled() {
			uses[other.snapshot().Color]++
		}
	}
	if err := s.checkRoomLocked(); err != nil {
		return err
	}
	if m.record.Color == "" {
		m.record.Color = slices.MinFunc(color.Names(), func(a, b string) int { return uses[a] - uses[b] })
		m.published = m.record
	}
	m.former, s.members[name] = s.members[name], m
	return nil
}

// reconcileFormer writes what is owed for a member that is down, before its files are set aside.
func (s *supervisor) reconcileFormer(name string) (err error) {
	if former := s.lookUp(name); former != nil && former.settled() {
		former.do(func() { err = former.reconcile() })
	}
	return err
}

// checkRoom refuses one more running teammate, if there are as many as there may be.
func (s *supervisor) checkRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkRoomLocked()
}

func (s *supervisor) checkRoomLocked() error {
	if s.ctx.Err() != nil {
		return control.ErrEnding
	}
	running := 0
	for name, m := range s.members {
		if name != team.Lead && !m.settled() {
			running++
		}
	}
	if running >= s.settings.MaxTeammates {
		return team.Refusef("the team has %d teammates, which is the limit (maxTeammates in ciurma.json): shut one down first", running)
	}
	return nil
}

// makeWorktree gives a new member its worktree, if it is to have one.
func (m *member) makeWorktree(ctx context.Context, plan *spawnPlan) error {
	if !plan.worktree {
		return nil
	}
	remarks, err := m.prepareWorktree(ctx)
	plan.remarks = append(plan.remarks, remarks...)
	return err
}

// join puts the member on the roster with its prompt and task.
func (m *member) join(ctx context.Context, a team.Actor, prompt, task string) error {
	name := m.record.Name
	m.record.JoinedAt, m.record.Since, m.record.Phase = time.Now(), time.Now(), team.PhaseStarting
	err := m.s.Team.Join(m.record)
	m.record.Prompt = "" // the roster has it now
	if err == nil && prompt != "" {
		err = a.SendNotice(ctx, name, team.Letter{Text: prompt, Marks: team.Marks{Brief: true}})
	}
	if err == nil && task != "" {
		err = a.EditTask(ctx, task, team.Edit{Owner: &name})
	}
	if err == nil {
		err = a.AssignKept(ctx, name)
	}
	return err
}

// launch runs the member's agent: in its pane if the runner is still there, and
// is not an older one, which would leave out guards.
func (m *member) launch() {
	m.terminated, m.launchOwed, m.shutdown = false, false, shutdown{}
	m.dropShutdownRequests()
	var launch runner.Launch
	err := m.beginHandover()
	if err == nil {
		launch, err = m.nextLaunch()
	}
	m.prompt, m.goOn = "", true
	switch {
	case err != nil:
	case m.link != nil && m.link.open() && !m.link.leaving && m.link.current:
		m.link.Order(runner.Order{Launch: &launch})
	default:
		if m.link != nil {
			m.closePane()
		}
		err = m.openPane(launch)
	}
	if err != nil {
		m.exited(runner.Exit{Cause: err.Error(), Code: 1})
	}
}

// relaunch launches a member whose run has ended through no fault or wish of its own.
func (m *member) relaunch(reason string) {
	m.after(lifecycle.StartTimeout, m.timeOut) // the phase may stay as it is
	m.fire(lifecycle.Relaunch, reason)
}

// openPane starts a runner in a new pane, and gives it a while to call.
func (m *member) openPane(launch runner.Launch) error {
	if !m.isLead() && terminals.ShowsTitles(m.s.panes) {
		launch.Title = title(m.record.Name, string(team.Starting))
	}
	argv, err := m.s.runners.Prepare(launch)
	if err != nil {
		return err
	}
	connected := make(chan struct{})
	m.mu.Lock()
	m.connected = sync.OnceFunc(func() { close(connected) })
	m.mu.Unlock()

	backend := m.s.panes
	if m.isLead() {
		backend = m.s.console
	}
	// A backend bounds each of its own steps. A limit here would count the wait behind other spawns.
	pane, err := backend.Open(m.s.ctx, panes.Spec{Name: m.record.Name, Color: m.record.Color, Text: string(team.Starting), Argv: argv, Started: connected})
	if err != nil {
		return err
	}
	m.record.Place, m.record.PaneID = m.s.panes.Place(), pane.ID
	if m.isLead() {
		m.record.PaneID = m.record.Place.Lead // the pane that the console itself is in
	}
	m.save()
	m.expectRunner(runner.ConnectTimeout)
	return nil
}

// accept takes a runner's link, if the member is waiting for one. The runner
// reports that it is up once its agent is, and the member is then running.
func (m *member) accept(spawn string, l *link) (accepted bool) {
	m.mu.Lock()
	connected := m.connected
	m.mu.Unlock()
	connected() // outside do, where openPane may be waiting for it
	m.do(func() {
		accepted = m.record.Spawn == spawn && m.link == nil && m.life.Phase == lifecycle.Starting
		if accepted {
			m.link = l
			m.after(m.life.Deadline(), m.timeOut)
		}
	})
	return accepted
}

// awaitSpawned returns once the spawn has succeeded or has been taken back. A
// caller who stops waiting takes it back.
func (m *member) awaitSpawned(ctx context.Context) error {
	_, gaveUp := m.await(ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Starting })
	var spawned bool
	m.do(func() {
		if spawned = m.life.Spawned; !spawned {
			m.fire(lifecycle.Force, "its spawn was given up")
		}
	})
	if spawned {
		return nil
	}
	_, _ = m.await(context.WithoutCancel(ctx), lifecycle.Phase.Settled) // that context never ends
	var err error
	m.do(func() {
		if gaveUp != nil {
			m.spawnErr = fmt.Errorf("%s was not up in time, so its spawn was taken back: %w", m.record.Name, gaveUp)
		}
		err = errors.Join(m.spawnErr, m.worktreeKept)
	})
	return err
}

// undoSpawn takes back a spawn whose agent never came up.
func (m *member) undoSpawn() {
	m.closePane()
	m.spawnErr = fmt.Errorf("%s did not start (%s)%s", m.record.Name, m.exit.Cause, m.lastOutputNote())
	m.undoJoin()
}

func (m *member) undoJoin() {
	if m.record.Tree != nil {
		m.worktreeKept = m.s.Team.DiscardWorktree(context.WithoutCancel(m.s.ctx), m.record)
	}
	if m.worktreeKept != nil {
		m.s.outbox.report("The spawn of %s failed; %v", m.record.Name, m.worktreeKept)
	}
	_ = m.reconcile() // it calls removeFromTeam until that succeeds
}

// removeFromTeam takes a member whose spawn failed off the roster, and gives its
// name back to the member that had it, or to nobody.
func (m *member) removeFromTeam() error {
	s, name := m.s, m.record.Name
	if s.lookUp(name) != m {
		return nil
	}
	var err error
	if !m.record.JoinedAt.IsZero() {
		if err = s.Team.ReleaseUnkept(name); err == nil {
			err = s.Team.UndoJoin(m.record)
		}
	}
	if team.IsWriteFailure(err) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.members, name)
	if m.former != nil {
		s.members[name] = m.former
	}
	return err
}

// restart ends a teammate if it is running, and launches it again.
func (s *supervisor) restart(ctx context.Context, a team.Actor, name string) (control.None, error) {
	m, err := s.teammate(a, name, "restart a teammate")
	if err == nil && m.settled() {
		err = s.checkRoom()
	}
	if err != nil {
		return control.None{}, err
	}
	m.do(func() {
		m.goOn = !m.life.Phase.Settled()
		m.fire(lifecycle.Restart, "restarted by "+a.Name)
	})
	phase, err := m.await(ctx, func(p lifecycle.Phase) bool { return !p.Launching() })
	if err == nil && phase != lifecycle.Running {
		m.do(func() {
			if !m.exit.Wanted || !m.life.MayExitEarly {
				err = fmt.Errorf("%s did not come back (%s)%s", name, m.record.Reason, m.lastOutputNote())
			}
		})
	}
	return control.None{}, err
}

// revive brings back a member that has mail from the lead or the user.
func (s *supervisor) revive(name string) {
	m, err := s.member(name)
	if err != nil {
		return // it is another program's
	}
	full := s.checkRoom()
	m.do(func() {
		switch {
		case !m.life.Phase.Settled() || s.lookUp(name) != m: // a spawn may have just taken the name
		case full != nil:
			m.record.Reason, m.record.Since = "it cannot be brought back: "+full.Error(), time.Now()
			m.save()
			s.outbox.report("%s has mail, but %s", name, m.record.Reason)
		default:
			m.goOn = false
			m.fire(lifecycle.Begin, "brought back by a message")
		}
	})
}

// reopenLead launches a lead that has gone while its team runs on.
func (s *supervisor) reopenLead(ctx context.Context, a team.Actor, _ control.None) (control.None, error) {
	return s.reopenWithPrompt(ctx, a, "")
}

func (s *supervisor) reopenWithPrompt(ctx context.Context, a team.Actor, prompt string) (_ control.None, err error) {
	if s.ctx.Err() != nil {
		<-s.ended // and then the caller can resume it
		return control.None{}, control.ErrEnding
	}
	lead := s.leadMember()
	lead.do(func() {
		if !a.Person || !lead.life.Phase.Settled() {
			err = team.Refusef("team %s is already running: see it with 'ciurma attach --team %[1]s'", s.Team.Name)
			return
		}
		lead.prompt, lead.goOn = prompt, true
		s.takePrompt(prompt)
		lead.fire(lifecycle.Begin, "")
	})
	if err != nil {
		return control.None{}, err
	}
	if _, err := lead.await(ctx, func(p lifecycle.Phase) bool { return p != lifecycle.Starting }); err != nil {
		return control.None{}, err
	}
	lead.do(func() {
		if lead.life.Phase != lifecycle.Running && !lead.exit.Wanted {
			err = fmt.Errorf("the lead did not come back (%s)%s", lead.exit.Cause, lead.lastOutputNote())
		}
	})
	return control.None{}, err
}

// adopt takes over a member whose runner has outlived the last supervisor. Any
// other that was running is shown as starting, so that the lead never sees it crashed.
func (m *member) adopt() {
	switch {
	case m.life.Phase != lifecycle.New:
	case terminals.OnConsole(m.record.Place.Backend) || !m.runnerAlive():
		m.record.Phase, m.record.Reason, m.record.Since = team.PhaseStarting, "", time.Now()
		m.save()
	default:
		m.goOn, m.launchOwed = true, m.record.Phase == team.PhaseStarting
		m.dropShutdownRequests()
		m.fire(lifecycle.Adopt, "")
		m.expectOrphan(runner.ConnectTimeout)
	}
}

// expectOrphan waits for an adopted runner to call. One that was on its way
// out never does, and its member is launched like the others.
func (m *member) expectOrphan(timeout time.Duration) {
	const step = 100 * time.Millisecond
	m.s.Team.Wake(m.record.Name)
	m.after(step, func() {
		switch {
		case !m.runnerAlive():
			diag.Fallback("a new runner for "+m.record.Name, "the one to be adopted has exited")
			m.sweep()
			m.launch()
		case timeout > 0:
			m.expectOrphan(timeout - step)
		default:
			m.kill("its runner did not answer the resume")
		}
	})
}

func (m *member) runnerAlive() bool {
	alive, err := m.s.Team.RunnerAlive(m.record.Name)
	diag.Ignore("check a runner's lock", err)
	return alive
}

// launchWithTeam launches a member at the team's start or resume, unless it was adopted.
func (m *member) launchWithTeam() {
	if m.life.Phase != lifecycle.New {
		return
	}
	if m.s.Resume {
		runner.AwaitExit(m.s.Team, m.record)
		m.sweep()
	}
	m.goOn = true
	m.fire(lifecycle.Begin, "")
}
