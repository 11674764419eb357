package supervisor

import (
	"errors"
	"os"
	"slices"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/dispatch"
)

// restBetweenLooks bounds what a burst of changes costs the supervisor. No
// message of ours waits on it.
const restBetweenLooks = 40 * time.Millisecond

// A watcher looks at the team after each change, and does what that calls for.
type watcher struct {
	*supervisor
	dispatcher dispatch.Dispatcher
	meta       team.Meta // as last read
	list       team.TaskList
	newest     map[string]string // the id of each member's latest mail
	reported   map[string]bool   // problems that the lead has heard of
	tackled    []string          // the problems that the last restore was for
	tackledAt  time.Time
	scenes     chan scene
}

// watch runs until the team must end.
func (s *supervisor) watch() {
	w := &watcher{supervisor: s, meta: s.Meta, newest: map[string]string{}, reported: map[string]bool{}, scenes: make(chan scene, 1)}
	go s.paint(w.scenes)
	changed, tasksChanged := s.Team.Watch(s.ctx), s.Team.WatchTasks(s.ctx)
	outsiders := s.Team.WatchFolders(s.ctx)
	for stale := true; ; {
		var again <-chan time.Time
		if wait := w.look(stale, tasksChanged); wait > 0 {
			again = time.After(wait)
		}
		s.awaitEnd(restBetweenLooks)
		stale = false
		select {
		case <-s.ctx.Done():
			return
		case <-tasksChanged:
			stale = true
		case <-changed:
		case <-outsiders:
		case <-again:
		}
	}
}

// look returns when it should be called again if nothing changes.
func (w *watcher) look(stale bool, tasksChanged <-chan struct{}) time.Duration {
	v, err := w.Team.View()
	if err != nil || !w.whole(v) {
		w.tackled, w.tackledAt = v.Problems, time.Now()
		w.restore()
		if v, err = w.Team.View(); err != nil {
			w.report(err)
			return time.Minute
		}
	}
	if v.Meta.External { // its description has vanished again
		return time.Second
	}
	w.meta = v.Meta
	// Tasks are read after members, so a member that is idle has no claim unseen.
	select {
	case <-tasksChanged:
		stale = true
	default:
	}
	if stale {
		w.list, err = w.Team.Tasks()
		w.report(append(w.list.Damaged, err)...)
	}
	w.wakeReaders(v)
	plan := w.dispatcher.Plan(v, w.list, time.Now())
	w.carryOut(plan)
	select {
	case <-w.scenes: // overtaken before it was painted
	default:
	}
	w.scenes <- scene{v, w.list}
	return plan.Again
}

func (w *watcher) carryOut(plan dispatch.Plan) {
	for _, letter := range plan.Letters {
		w.Team.SendFromSystem(letter.To, letter.Letter)
	}
	for _, name := range plan.Revive {
		go w.revive(name)
	}
	if plan.Pause != "" {
		w.report(w.Team.System().Pause(plan.Pause))
		w.console.Announce(plan.Pause, true)
	}
}

// wakeReaders rings for new mail, since an outside program rings no bell and a
// ring can be missed, and for runners that may have lost their files.
func (w *watcher) wakeReaders(v team.View) {
	for _, m := range v.Members {
		if m.Kind != team.Guest && m.Phase == team.PhaseRunning && (!m.State.Alive() || m.Activity.State == "") {
			w.Team.Wake(m.Name)
		}
		newest := ""
		if len(m.Mail) > 0 {
			newest = m.Mail[len(m.Mail)-1].ID
		}
		if newest != w.newest[m.Name] && newest != "" || m.Damaged && w.newest[m.Name] != "damaged" {
			w.Team.Wake(m.Name)
		}
		if w.newest[m.Name] = newest; m.Damaged {
			w.newest[m.Name] = "damaged"
		}
	}
}

// whole reports whether the files still hold what the supervisor knows.
func (w *watcher) whole(v team.View) bool {
	_, err := os.Stat(w.executable())
	// A restore is itself a change, so a problem that it cannot mend would have it run for ever.
	lasting := slices.Equal(v.Problems, w.tackled) && time.Since(w.tackledAt) < time.Second
	return err == nil && !v.Meta.External && (len(v.Problems) == 0 || lasting) && w.lock.Intact() && w.Team.Intact() &&
		!slices.ContainsFunc(w.records(), func(m team.Member) bool { return v.Member(m.Name).Spawn != m.Spawn })
}

// records returns the members that have been on the roster for certain.
func (w *watcher) records() (records []team.Member) {
	for _, m := range w.everyone() {
		if record, joined := m.joined(); joined {
			records = append(records, record)
		}
	}
	return records
}

// restore writes again what has vanished or been damaged, and tells the lead.
func (w *watcher) restore() {
	if !w.lock.Intact() {
		if lock, err := w.Team.HoldSupervisorLock(); err == nil {
			w.lock.Release()
			w.lock = lock
		}
	}
	if _, err := os.Stat(w.executable()); err != nil {
		w.report(pinExecutable(w.executable()))
	}
	found, err := w.Team.Restore(w.meta, w.records())
	if w.report(err); len(found) > 0 {
		w.Team.ReportProblem("Some of the team's files had vanished or were damaged, and were written again: " + errors.Join(found...).Error())
		w.Team.WakeAll()
	}
}

// report tells the lead of each problem once.
func (w *watcher) report(problems ...error) {
	for _, problem := range problems {
		if problem != nil && !w.reported[problem.Error()] {
			w.reported[problem.Error()] = true
			w.Team.ReportProblem(problem.Error())
		}
	}
}
