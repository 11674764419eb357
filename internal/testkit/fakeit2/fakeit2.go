// Package fakeit2 stands in for iTerm2 and its it2 command.
//
// It keeps to the commands, outputs and exit codes recorded from both programs
// named it2, and to what iTerm2's source and manual say of a stock profile: how
// variables travel, which panes are listed, what a title shows, when the focus
// moves and how a pane closes. Each session is a real shell on a real PTY. Calls
// are counted, and take as long as Options say.
//
//	app := fakeit2.Start(t, fakeit2.Options{Env: world.Env})
//	world.Env = append(world.Env, app.Env()...)
package fakeit2

import (
	"cmp"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Flavor is one of the two programs named it2.
type Flavor string

// The flavors.
const (
	Python Flavor = "python" // mkusaka/it2 0.2.3
	Swift  Flavor = "swift"  // bundled with iTerm2 3.7
)

// Options describe the terminal. Only Env is required.
type Options struct {
	Env        []string      // the shells' environment; $SHELL names the shell
	Flavor     Flavor        // Python by default
	Cols, Rows int           // of a tab; 200x50 by default
	CallTime   time.Duration // that it2 needs to start; none by default
	KeepsPanes bool          // the profile keeps a pane whose program has ended
	NoStatus   bool          // the terminal does not answer a request for its status
}

// A Fault is a way in which iTerm2 misbehaves.
type Fault int

// The faults.
const (
	None            Fault = iota
	APIDisabled           // every call fails to connect
	Silent                // no call is answered
	CannotSplit           // every pane is too small to split
	FailsAfterSplit       // a split happens, but it2 reports an error

	// These go against what is known of iTerm2, but has not been seen on a Mac.

	IgnoresUserVars   // no escape sequence sets a variable
	IgnoresTitles     // nor a title
	ForgetsTitles     // a saved title is not put back
	IgnoresFocus      // a request to focus a session does nothing
	NamesNoSession    // the variable "id" is not set
	NamesFirstSession // a call that names no session reaches the first, wherever the focus is
	LosesHidden       // a call does not reach a session that a maximized one hides
)

// An App is a running stand-in. It lasts until the test ends.
type App struct {
	t       testing.TB
	options Options
	dir     string
	first   string
	running sync.WaitGroup

	mu        sync.Mutex
	sessions  []*session
	closed    []*session // those that could still be brought back, or once could
	tabs      int
	active    map[string]string // the active pane of each window's current tab
	window    string            // the one that has the keyboard
	maximized *session
	spent     map[string]bool // cookies
	fault     Fault
	calls     []string
	alerts    int
}

// Start opens a window with one session. The test fails if a call that changes a session
// lacks a valid ID, since the real it2 would act on the focused session.
func Start(t testing.TB, o Options) *App {
	t.Helper()
	o.Flavor, o.Cols, o.Rows = cmp.Or(o.Flavor, Python), cmp.Or(o.Cols, 200), cmp.Or(o.Rows, 50)
	a := &App{t: t, options: o, dir: t.TempDir(), window: firstWindow, active: map[string]string{}, spent: map[string]bool{}}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup: the shells would inherit that, but not a handler
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	a.first = a.NewTab()
	stop, err := a.listen()
	require.NoError(t, err)
	t.Cleanup(func() {
		stop()
		a.mu.Lock()
		for _, s := range slices.Concat(a.sessions, a.closed) {
			a.hangUp(s)
		}
		a.mu.Unlock()
		a.running.Wait()
	})
	return a
}

// Env returns what to add to an environment for a program to believe that it
// runs in the first session, and to find it2 through $CIURMA_IT2.
func (a *App) Env() []string { return a.EnvIn(a.first) }

// EnvIn is Env for any session.
func (a *App) EnvIn(id string) []string {
	return []string{"TERM_PROGRAM=iTerm.app", "ITERM_SESSION_ID=w0t0p0:" + id, "CIURMA_IT2=" + a.Program()}
}

// Program returns the path of it2, which is alone in its folder.
func (a *App) Program() string { return filepath.Join(a.dir, "bin", "it2") }

// First returns the ID of the session that the window began with.
func (a *App) First() string { return a.first }

// Sessions returns the sessions that exist now, hidden or not, oldest first.
func (a *App) Sessions() []Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	var all []Session
	for _, s := range a.sessions {
		all = append(all, s.describe())
	}
	return all
}

// Session returns one session, or the zero Session if it is gone.
func (a *App) Session(id string) Session {
	all := a.Sessions()
	if i := slices.IndexFunc(all, func(s Session) bool { return s.ID == id }); i >= 0 {
		return all[i]
	}
	return Session{}
}

// Focused returns the ID of the session that has the keyboard.
func (a *App) Focused() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.active[a.window]
}

// Alerts counts the sessions that ended so soon after they opened that the user was told.
func (a *App) Alerts() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.alerts
}

// Calls returns the command lines of the calls to it2 since it was last asked.
// Each would have cost about half a second.
func (a *App) Calls() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	calls := a.calls
	a.calls = nil
	return calls
}

// Click gives a session the keyboard as the user would.
func (a *App) Click(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.activate(a.find(id))
}

// Maximize has a session fill its tab, and hide the others there.
func (a *App) Maximize(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.maximized = a.find(id)
	a.activate(a.maximized)
}

// SetFault applies to the calls that follow.
func (a *App) SetFault(f Fault) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fault = f
}

// NewTab opens a tab in the first window as the user would, and returns its session's ID.
func (a *App) NewTab() string { return a.openByHand(firstWindow) }

// NewWindow is NewTab in a window of its own.
func (a *App) NewWindow() string { return a.openByHand("pty-" + newID()) }

func (a *App) openByHand(window string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	s, err := a.newTab(window)
	require.NoError(a.t, err)
	a.activate(s)
	return s.ID
}

// Type sends keys to a session as the user would. Return is "\r".
func (a *App) Type(id, keys string) {
	a.t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.find(id)
	require.NotNil(a.t, s, "no session %s", id)
	_, err := s.pty.WriteString(keys)
	require.NoError(a.t, err)
}

// Output returns all that a session has printed, without escape sequences,
// or "" if it is gone.
func (a *App) Output(id string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.find(id); s != nil {
		return s.text()
	}
	return ""
}

// CloseByHand closes a session as the user would. Its program is hung up on
// only once that can no longer be undone.
func (a *App) CloseByHand(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.find(id); s != nil {
		a.closeUndoably(s)
	}
}
