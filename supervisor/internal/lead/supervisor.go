package lead

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/hooks/job"
	"ciurma/internal/outputlog"
	"ciurma/internal/poll"
	"ciurma/internal/prose"
	"ciurma/internal/statefile"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/approvals"
	"ciurma/supervisor/internal/lifecycle"
	"ciurma/supervisor/internal/runner"
	"ciurma/supervisor/internal/terminals"
)

// A supervisor runs one team. It reaches processes only through runners, and
// terminals only through console and panes, so a test can run it in memory.
type supervisor struct {
	Config
	ctx  context.Context // ends when the team must
	quit context.CancelFunc

	runners runners
	console console       // the lead's terminal
	panes   panes.Backend // where teammates go

	folder               // the team's own
	leadFolders []string // the real paths of those that the lead may name, the team's first
	foldersMu   sync.Mutex
	folders     map[string]*folder // by [team.Member.Folder]

	lock      *statefile.Held
	outbox    *outbox
	approvals approvals.Queue
	landings  landings
	allowed   teamRules
	viewed    atomic.Pointer[string] // the name of the member last shown on the lead's terminal
	board     boardOpener

	unattended runState

	mu      sync.Mutex
	members map[string]*member
	configs map[configFile]string // see fixedConfig

	started *crewStart // nil unless this supervisor has started a crew
	crewErr error      // why the crew did not start, and was taken back

	leadDown chan struct{} // receives when the lead's agent has gone
	killing  atomic.Bool   // true if members get KILL with no TERM first
	ended    chan struct{} // closed once ending and endErr are set
	ending   Ending
	endErr   error
}

func newSupervisor(ctx context.Context, c Config) *supervisor {
	s := &supervisor{
		Config: c, members: map[string]*member{}, configs: map[configFile]string{},
		leadDown: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	s.ctx, s.quit = context.WithCancel(job.WithMark(ctx, c.Meta.JobMark()))
	s.outbox = newOutbox(s.ctx, s.Team)
	s.approvals.Added, s.approvals.Removed = s.announce, s.Team.Changed
	s.approvals.Allows, s.approvals.Granted = s.groundsFor, s.logGrant
	s.approvals.Waits, s.approvals.Deny = s.answerable, s.deny
	return s
}

func (s *supervisor) loadSettings() error {
	own, err := s.LoadSettings()
	if err != nil {
		return err
	}
	s.folder = newFolder(own, s.Lead.Options.AddDirs)
	s.loadFolders()
	return s.loadRules()
}

// openTeam makes the team's files, or opens them again.
func (s *supervisor) openTeam() error {
	s.Meta.Approved = nil // what the user allowed went with the last lead process
	s.Meta.Supervisor, s.Meta.StartedAt, s.Meta.Place, s.Meta.Hooks = os.Getpid(), time.Now(), s.panes.Place(), s.settings.Hooks
	open, verb := s.Team.Create, "started"
	if s.Resume {
		open, verb = s.Team.Reopen, "resumed"
	}
	first := s.Meta
	first.Forming = s.Crew != nil
	if err := open(s.ctx, first); err != nil {
		return err
	}
	s.Meta.EndedAt = time.Time{}
	s.Team.Log(team.EventTeam, "", "team %s %s in %s", s.Team.Name, verb, s.Meta.Dir)
	s.logAllowed(s.allowed.list())
	if err := pinExecutable(s.executable()); err != nil {
		return errors.Join(fmt.Errorf("keep a copy of ciurma for the team: %w", err), s.Team.End(context.WithoutCancel(s.ctx)))
	}
	defer s.Team.ReserveRoom() // last, since the members' records come first
	return s.loadMembers()
}

// loadMembers takes on the lead, and each teammate of an earlier run.
func (s *supervisor) loadMembers() error {
	records, damage := s.Team.OwnMembers()
	if damage != nil {
		s.outbox.report("Some members could not be brought back: %v", damage)
	}
	terminals.Adopt(s.panes, slices.DeleteFunc(slices.Clone(records), func(m team.Member) bool { return m.Phase.Down() }))
	s.members[team.Lead] = s.newMember(s.Lead, true)
	for _, record := range records {
		if record.Name != team.Lead {
			m := s.newMember(record, true)
			s.members[record.Name] = m
			m.do(m.adopt) // before any runner can call
		}
	}
	lead := s.Lead
	lead.Phase, lead.Reason, lead.Since = team.PhaseStarting, "", time.Now()
	return s.Team.Save(lead)
}

// run is the life of a team that is open. It calls up once the lead is.
func (s *supervisor) run(changes changes, up func()) (Ending, error) {
	if s.Unattended {
		s.Team.BeginRun(s.Meta)
	}
	s.reconcileEarlierRun()
	s.reportLostLandings()
	s.crewErr = s.startCrew()
	var watching sync.WaitGroup
	watching.Go(func() { s.watch(changes) })
	var verdict team.Verdict
	if s.Unattended {
		verdict = s.runUnattended(up)
	} else if s.crewErr == nil && s.launchAll() {
		up()
		s.awaitLeadGone()
	}
	s.quit()
	watching.Wait()
	s.endErr = s.stopAll()
	s.ending.Verdict = verdict
	close(s.ended)
	return s.ending, s.endErr
}

// launchAll launches the lead and those who were running but no longer are,
// and reports whether the lead came up.
func (s *supervisor) launchAll() bool {
	lead := s.leadMember()
	lead.do(func() {
		lead.prompt = s.leadPrompt()
		s.takePrompt(s.Prompt)
		lead.launchWithTeam()
	})
	teammates := slices.DeleteFunc(s.everyone(), func(m *member) bool { return m == lead || m.snapshot().Phase.Down() })
	slices.SortFunc(teammates, func(a, b *member) int { return a.snapshot().JoinedAt.Compare(b.snapshot().JoinedAt) })
	for _, m := range teammates {
		m.do(m.launchWithTeam) // one by one, so that the panes keep their order
	}
	phase, _ := lead.await(s.ctx, func(p lifecycle.Phase) bool { return !p.Launching() })
	if phase != lifecycle.Running && s.started != nil && s.Lead.Kind == team.Model && s.ctx.Err() == nil {
		s.started.undo() // a script may have done its work and left, but no model has
	}
	return phase == lifecycle.Running
}

// awaitLeadGone returns when the team must end: it was told to, or its lead has
// gone and is not to be reopened.
func (s *supervisor) awaitLeadGone() {
	lead := s.leadMember()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.leadDown:
		}
		var finished bool // a script that ran to its end is no accident
		lead.do(func() { finished = lead.record.IsScript() && lead.exit.Wanted })
		working := s.workingTeammates()
		if !s.Watched || len(working) == 0 || finished || !s.offerReopen(lead, working) {
			return
		}
	}
}

func (s *supervisor) workingTeammates() (names []string) {
	v, err := s.Team.View()
	list, listErr := s.Team.Tasks()
	diag.Ignore("see who is working", errors.Join(err, listErr)) // a team that cannot be read is better ended
	for _, m := range v.Members {
		// A worker shows as working for a moment after its last task, which a lead that waits may have seen done.
		finished := m.Kind == team.Worker && !list.HasWorkFor(m.Member)
		if m.Name != team.Lead && m.State.Busy() && !finished {
			names = append(names, m.Name)
		}
	}
	return names
}

// stop ends the team, and returns its summary once all of it is gone.
func (s *supervisor) stop(_ context.Context, a team.Actor, force bool) ([]string, error) {
	if err := a.OnlyLead("end the team"); err != nil {
		return nil, err
	}
	if force {
		s.killing.Store(true)
	}
	if s.Unattended {
		s.concludeStop(a)
	}
	s.quit()
	<-s.ended
	return s.ending.Summary, s.endErr
}

// stopAll ends every member at once, and then the team.
func (s *supervisor) stopAll() error {
	ctx := context.WithoutCancel(s.ctx)
	s.Team.ReleaseRoom()
	var places []panes.Place
	var all sync.WaitGroup
	for _, m := range s.everyone() {
		places = append(places, m.snapshot().Place)
		all.Go(func() {
			m.do(m.endIfTeamEnds)
			_, _ = m.await(ctx, lifecycle.Phase.Settled) // ctx never ends
			m.do(func() { _ = m.reconcile() })           // what fails even now is left for a resume
		})
	}
	all.Wait()
	left := s.endLandings()
	diag.Ignore("write the last notices", s.outbox.flush())
	left = append(left, terminals.Release(ctx, append([]panes.Place{s.panes.Place()}, places...), s.backendAt)...)
	left = append(left, s.Team.RemoveWorktrees(ctx, team.All)...)
	err := s.Team.End(ctx)
	s.Team.EndJobs(s.Meta)
	lead := s.leadMember()
	var cameUp bool
	lead.do(func() { s.ending, cameUp = lead.ending(), lead.cameUp })
	if list, _ := s.Team.Tasks(); !cameUp && (s.ending.Code != 0 || s.crewErr != nil) && !s.Resume && len(list.Tasks) == 0 && len(places) == 1 {
		return errors.Join(err, s.Team.Erase()) // nothing happened that is worth keeping
	}
	if err != nil {
		s.ending.Summary = left
		return s.Team.EndNotRecorded(err)
	}
	s.Team.SaveLeftovers(left)
	s.ending.Summary = slices.Concat(left, prose.Summary(s.Team))
	return nil
}

// ending is the lead's part in how the team ended.
func (m *member) ending() Ending {
	if m.life.Phase == lifecycle.Parked && m.exit == (runner.Exit{}) || m.terminated {
		return Ending{} // it was ended, and has no status of its own
	}
	end := Ending{Code: m.exit.Code}
	switch {
	case m.record.IsScript() && !m.s.Resume: // after a resume, the log has the earlier run too
		end.Output = outputlog.Read(m.s.Team.OutputFile(team.Lead))
	case m.record.Kind != team.Model || !m.exit.Wanted:
		end.Output = outputlog.Tail(m.s.Team.OutputFile(team.Lead))
	}
	return end
}

// member finds a member that ciurma runs, whether or not it is running.
func (s *supervisor) member(name string) (*member, error) {
	if m := s.lookUp(name); m != nil {
		return m, nil
	}
	if _, err := s.Team.Member(name); err != nil {
		return nil, err
	}
	return nil, team.Refusef("%s is run by another program, not by ciurma", name)
}

// teammate is member for an action that only the lead or the user may take, and not on the lead.
func (s *supervisor) teammate(a team.Actor, name, action string) (*member, error) {
	if err := a.OnlyLead(action); err != nil {
		return nil, err
	}
	if name == team.Lead {
		return nil, team.Refusef("the lead goes only with the team: use 'ciurma stop'")
	}
	return s.member(name)
}

// lookUp returns the member that has a name now, or nil.
func (s *supervisor) lookUp(name string) *member {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.members[name]
}

func (s *supervisor) leadMember() *member { return s.lookUp(team.Lead) }

func (s *supervisor) everyone() []*member {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.members))
}

// backendAt returns the backend of a member's pane, which after a resume may
// not be the one that new panes go to. It is nil if the pane went with an
// earlier lead process.
func (s *supervisor) backendAt(place panes.Place) panes.Backend {
	if terminals.Same(place, s.panes.Place()) {
		return s.panes
	}
	var records []team.Member
	for _, m := range s.everyone() {
		records = append(records, m.snapshot())
	}
	backend := terminals.Reach(s.Env, place)
	terminals.Adopt(backend, records)
	return backend
}

// sleep waits for a while, or until the team must end.
func (s *supervisor) sleep(d time.Duration) { _ = poll.Sleep(s.ctx, d) }
