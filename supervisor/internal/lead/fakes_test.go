package lead

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
)

// A behaviour is how a member's fake runner and agent act. The zero value comes
// up at once and obeys every order.
type behaviour struct {
	noPane    bool          // its pane cannot be opened
	queued    time.Duration // its pane waits this long for its turn to be opened
	neverCall bool          // its pane opens, but no runner starts in it
	untried   bool          // its model has yet to answer
	neverUp   bool          // its agent hangs as it starts
	exit      *runner.Exit  // its agent exits as it starts
	frozen    bool          // its runner obeys no order
	shows     team.State    // once it is up; by default idle
	agent     string        // if set, it starts well as any other agent
}

// A machine stands in for the processes and the terminal. It is the
// supervisor's runners, its console and its panes, and may outlive it.
type machine struct {
	mu         sync.Mutex
	supervisor *supervisor
	behaviours map[string]behaviour
	prepared   map[string]runner.Launch // by member
	launches   map[string][]runner.Launch
	runners    map[string]*fakeRunner // the latest of each member
	panes      map[string]string      // ids, by member
	opened     int
	labels     map[string]string
	labelled   int // how many have been sent
	title      string
	rungFor    []string // the titles that came with a bell
	focus      string
	hungUp     bool
}

func newMachine() *machine {
	return &machine{
		behaviours: map[string]behaviour{}, prepared: map[string]runner.Launch{}, launches: map[string][]runner.Launch{},
		runners: map[string]*fakeRunner{}, panes: map[string]string{}, labels: map[string]string{},
	}
}

// locked returns what get reads or does under the machine's lock.
func locked[T any](m *machine, get func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return get()
}

func (m *machine) set(change func()) { locked(m, func() bool { change(); return true }) }

func (m *machine) behave(name string, b behaviour) { m.set(func() { m.behaviours[name] = b }) }

func (m *machine) behaviour(name string) behaviour {
	return locked(m, func() behaviour { return m.behaviours[name] })
}

func (m *machine) runner(name string) *fakeRunner {
	return locked(m, func() *fakeRunner { return m.runners[name] })
}

func (m *machine) launched(name string) []runner.Launch {
	return locked(m, func() []runner.Launch { return slices.Clone(m.launches[name]) })
}

// teammatePanes returns the names of the teammates that have a pane.
func (m *machine) teammatePanes() []string {
	names := locked(m, func() []string { return slices.Sorted(maps.Keys(m.panes)) })
	return slices.DeleteFunc(names, func(name string) bool { return name == team.Lead })
}

func (m *machine) Prepare(launch runner.Launch) ([]string, error) {
	m.set(func() { m.prepared[launch.Member.Name] = launch })
	return []string{"runner"}, nil
}

func (*machine) Exited(team.Member) (string, bool) { return "", false }

func (m *machine) Sweep(member team.Member) { m.set(func() { delete(m.prepared, member.Name) }) }

func (m *machine) Place() panes.Place { return panes.Place{Backend: "fake", Lead: "%0"} }

func (m *machine) Open(ctx context.Context, spec panes.Spec) (panes.Pane, error) {
	time.Sleep(m.behaviour(spec.Name).queued)
	if err := ctx.Err(); err != nil {
		return panes.Pane{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.behaviours[spec.Name]
	if b.noPane {
		return panes.Pane{}, errors.New("no room for a pane")
	}
	m.panes[spec.Name] = fmt.Sprint("%", m.opened)
	m.opened++
	if !b.neverCall {
		r := &fakeRunner{machine: m, launch: m.prepared[spec.Name], events: make(chan func(), 16), killed: make(chan struct{})}
		m.runners[spec.Name] = r
		go r.run()
	}
	return panes.Pane{ID: m.panes[spec.Name], Name: spec.Name}, nil
}

func (m *machine) Close(_ context.Context, pane panes.Pane) error {
	m.set(func() { delete(m.panes, pane.Name) })
	return nil
}

func (m *machine) Focus(_ context.Context, pane panes.Pane) error {
	m.set(func() { m.focus = pane.Name })
	return nil
}

func (m *machine) Label(_ context.Context, labels []panes.Label) error {
	for _, l := range labels {
		m.set(func() { m.labels[l.Pane.Name], m.labelled = l.Text, m.labelled+1 })
	}
	return nil
}

func (m *machine) List(context.Context) ([]panes.Pane, error) {
	return nil, errors.New("the supervisor does not list these panes")
}

func (m *machine) Release(context.Context) error {
	m.set(func() { clear(m.panes) })
	return nil
}

func (m *machine) Announce(title string, bell bool) {
	m.set(func() {
		m.title = title
		if bell {
			m.rungFor = append(m.rungFor, title)
		}
	})
}

func (m *machine) Lend(use func())       { use() }
func (m *machine) Drain(context.Context) {}
func (m *machine) HungUp() bool          { return locked(m, func() bool { return m.hungUp }) }

func (m *machine) SetPanel(func(string, int, int) []string) {}

// A fakeRunner keeps the protocol in runner/protocol.go, and the files by which
// others know a runner. All that it does happens on the goroutine of run.
type fakeRunner struct {
	machine *machine
	events  chan func()
	killed  chan struct{}
	kill    sync.Once

	launch   runner.Launch
	statuses chan runner.Status
	running  bool // whether its agent is
	done     bool
}

func (r *fakeRunner) run() {
	t, member := r.launch.Team, r.launch.Member
	alive, err := t.HoldRunnerLock(member.Name)
	if err != nil {
		panic(err)
	}
	r.connect()
	defer func() { close(r.statuses) }()
	defer alive.Release()
	r.startAgent(r.launch)
	for !r.done {
		select {
		case event := <-r.events:
			event()
		case <-r.killed:
			return
		}
	}
}

func (r *fakeRunner) connect() {
	r.statuses = make(chan runner.Status, 16)
	s := locked(r.machine, func() *supervisor { return r.machine.supervisor })
	go s.serveRunner(runner.Hello{Member: r.launch.Member.Name, Spawn: r.launch.Member.Spawn, Current: true}, fakeConn{r, r.statuses})
}

func (r *fakeRunner) startAgent(launch runner.Launch) {
	name := launch.Member.Name
	r.launch, r.running = launch, true
	r.machine.set(func() { r.machine.launches[name] = append(r.machine.launches[name], launch) })
	b := r.machine.behaviour(name)
	if b.agent != "" && b.agent != launch.Member.Agent {
		b = behaviour{}
	}
	switch {
	case b.exit != nil:
		r.endAgent(*b.exit)
	case !b.neverUp:
		r.show(cmp.Or(b.shows, team.Idle))
		r.statuses <- runner.Status{Up: true, Untried: b.untried}
	}
}

func (r *fakeRunner) show(state team.State) {
	if err := r.launch.Team.SaveActivity(r.launch.Member.Name, team.Activity{State: state, Since: time.Now(), Turn: 1}); err != nil {
		panic(err)
	}
}

func (r *fakeRunner) endAgent(exit runner.Exit) {
	if r.running || exit.Gone {
		r.running, r.done = false, exit.Gone
		r.statuses <- runner.Status{Exit: &exit}
	}
}

func (r *fakeRunner) obey(order runner.Order) {
	switch {
	case r.machine.behaviour(r.launch.Member.Name).frozen:
	case order.Launch != nil:
		r.startAgent(*order.Launch)
	case order.Interrupt:
		r.show(team.Idle)
		r.statuses <- runner.Status{Interrupted: &runner.Interrupted{}}
	default:
		r.endAgent(runner.Exit{Cause: "stopped", Wanted: true})
		r.done = order.Close
	}
}

// These are for the test to call.

func (r *fakeRunner) work()                 { r.events <- func() { r.show(team.Working) } }
func (r *fakeRunner) exit(exit runner.Exit) { r.events <- func() { r.endAgent(exit) } }
func (r *fakeRunner) Kill()                 { r.kill.Do(func() { close(r.killed) }) }

func (r *fakeRunner) report(status runner.Status) {
	r.events <- func() { r.statuses <- status }
	synctest.Wait()
}

func (r *fakeRunner) wasKilled() bool {
	select {
	case <-r.killed:
		return true
	default:
		return false
	}
}

// A fakeConn is one connection of a fakeRunner.
type fakeConn struct {
	*fakeRunner
	statuses chan runner.Status
}

func (c fakeConn) Statuses() iter.Seq[runner.Status] {
	return func(yield func(runner.Status) bool) {
		for status := range c.statuses {
			if !yield(status) {
				return
			}
		}
	}
}

func (c fakeConn) Order(order runner.Order) { c.events <- func() { c.obey(order) } }
func (c fakeConn) Reap()                    {}
