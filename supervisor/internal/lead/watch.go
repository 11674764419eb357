package lead

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"ciurma/internal/retry"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/dispatch"
)

// restBetweenLooks bounds what a burst of changes costs the supervisor. No
// message of ours waits on it.
const restBetweenLooks = 40 * time.Millisecond

// changes are what wake the supervisor. Each receives after a change of its kind.
type changes struct {
	team    <-chan struct{} // any that ciurma made
	tasks   <-chan struct{}
	outside <-chan struct{} // mail from other programs, and the loss of files
}

func watchFiles(ctx context.Context, t team.Team) changes {
	return changes{team: t.Watch(ctx), tasks: t.WatchTasks(ctx), outside: t.WatchFolders(ctx)}
}

// A watcher looks at the team after each change, and does what that calls for.
type watcher struct {
	*supervisor
	dispatcher dispatch.Dispatcher
	states     chan teamState // the latest, for the labels

	meta    team.Meta             // as last read
	list    team.TaskList         // as last read
	inboxes map[string]inboxState // as last read, by member

	reported    map[string]bool // the problems that the lead has been told of
	restoredFor []string        // the problems that the last restore was for
	restoredAt  time.Time
	writeFailed bool // true if a write has failed in this look
	failures    int  // how many looks in a row that was so
}

// An inboxState changes when an inbox's reader has something new to look at.
type inboxState struct {
	newest  string // the id of its latest message
	damaged bool
}

// watch runs until the team must end.
func (s *supervisor) watch(changed changes) {
	w := &watcher{supervisor: s, meta: s.Meta, inboxes: map[string]inboxState{}, reported: map[string]bool{}, states: make(chan teamState, 1)}
	go s.keepLabels(w.states)
	for stale := true; ; {
		var again <-chan time.Time
		if wait := w.sooner(w.look(stale, changed.tasks)); wait > 0 {
			again = time.After(wait)
		}
		s.sleep(max(restBetweenLooks, w.list.Rest()))
		stale = false
		select {
		case <-s.ctx.Done():
			return
		case <-changed.tasks:
			stale = true
		case <-changed.team:
		case <-changed.outside:
		case <-again:
		}
	}
}

// sooner shortens the wait for the next look, if a write has failed in this one.
func (w *watcher) sooner(wait time.Duration) time.Duration {
	if !w.writeFailed {
		w.failures = 0
		return wait
	}
	w.writeFailed = false
	w.failures++
	return min(cmp.Or(wait, time.Hour), retry.Delay(w.failures))
}

// look returns when it should be called again if nothing changes. It reads the
// tasks only if those that it has are stale.
func (w *watcher) look(stale bool, tasksChanged <-chan struct{}) time.Duration {
	owedLetters := w.outbox.recipients() // before the view, so that each letter is in one or the other
	v, err := w.Team.View()
	if err != nil || !w.whole(v) {
		w.restoredFor, w.restoredAt = v.Problems, time.Now()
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
	w.reportTroubles(v)
	owed := withMailFor(owedLetters, v)
	plan := w.dispatcher.Plan(owed, w.list, time.Now())
	if w.Unattended {
		plan = w.finish(plan, owed)
	}
	w.carryOut(plan)
	select {
	case <-w.states: // overtaken before it was shown
	default:
	}
	w.states <- teamState{v, w.list}
	return plan.Again
}

// withMailFor shows a letter that is still in the outbox as unread mail. The
// dispatcher would otherwise take it that its recipient had read it and passed.
func withMailFor(names []string, v team.View) team.View {
	v.Members = slices.Clone(v.Members)
	for i, m := range v.Members {
		if slices.Contains(names, m.Name) {
			v.Members[i].Mail = append(slices.Clip(m.Mail), team.Mail{})
		}
	}
	return v
}

func (w *watcher) carryOut(plan dispatch.Plan) {
	for _, letter := range plan.Letters {
		w.outbox.send(letter.To, letter.Letter)
	}
	for _, name := range plan.Revive {
		go w.revive(name)
	}
	if plan.Pause != "" {
		w.report(w.Team.System().Pause(w.ctx, plan.Pause))
		w.console.Announce(plan.Pause, w.failures == 0) // the bell rings once
	}
}

// wakeReaders rings for new mail, since an outside program rings no bell and a
// ring can be missed, and for runners that may have lost their files.
func (w *watcher) wakeReaders(v team.View) {
	for _, m := range v.Members {
		if m.Kind != team.Guest && m.Phase == team.PhaseRunning && (!m.State.Alive() || m.Activity.State == "") {
			w.Team.Wake(m.Name)
		}
		now := inboxState{damaged: m.Damaged}
		if len(m.Mail) > 0 {
			now.newest = m.Mail[len(m.Mail)-1].ID
		}
		if now != w.inboxes[m.Name] && now != (inboxState{}) {
			w.Team.Wake(m.Name)
		}
		w.inboxes[m.Name] = now
	}
}

// whole reports whether the files still hold what the supervisor knows.
func (w *watcher) whole(v team.View) bool {
	_, err := os.Stat(w.executable())
	// A restore is itself a change, so a problem that it cannot mend would have it run for ever.
	lasting := slices.Equal(v.Problems, w.restoredFor) && time.Since(w.restoredAt) < time.Second
	return err == nil && !v.Meta.External && (len(v.Problems) == 0 || lasting) && w.lock.Intact() && w.Team.Intact() &&
		!slices.ContainsFunc(w.records(), func(m team.Member) bool { return v.Member(m.Name).Spawn != m.Spawn })
}

// records returns the members that have been on the roster for certain.
func (w *watcher) records() (records []team.Member) {
	for _, m := range w.everyone() {
		if record, spawned := m.spawnedRecord(); spawned {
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
	w.report(err)
	if err == nil && len(found) > 0 {
		w.outbox.report("Some of the team's files had vanished or were damaged, and were written again: %v", errors.Join(found...))
		w.Team.WakeAll()
	}
}

// report tells the lead of each problem once. A write that failed is tried again at the next look.
func (w *watcher) report(problems ...error) {
	for _, problem := range problems {
		w.writeFailed = w.writeFailed || team.IsWriteFailure(problem)
		if problem != nil && !w.reported[problem.Error()] {
			w.reported[problem.Error()] = true
			w.outbox.report("%v", problem)
		}
	}
}
