// Package lifecycle is the life of one member as a pure function: which phase
// follows which event, and what the supervisor must do on the way.
package lifecycle

import (
	"slices"
	"time"
)

// A Phase is a named stretch of a member's life.
type Phase int

// The phases.
const (
	New        Phase = iota // not launched yet
	Starting                // launched, and no handshake yet
	Running                 // up
	Asked                   // asked to shut down, and has not answered
	Stopping                // being ended, for good
	Restarting              // being ended, to be launched again
	Parking                 // being ended with the team, to come back on resume
	Recovering              // crashed, and waiting to be launched again
	Stopped                 // down, because somebody wanted that
	Crashed                 // down, and not coming back by itself
	Parked                  // down with the team
	Aborted                 // its spawn failed, and it never was a member
)

// Settled reports whether the member has no process and none is coming.
func (p Phase) Settled() bool { return p >= Stopped }

// Launching reports whether the member is on its way to being up.
func (p Phase) Launching() bool { return p == Starting || p == Restarting }

// An Event is something that happens to a member.
type Event int

// The events.
const (
	Begin    Event = iota // spawn, revive or resume
	Adopt                 // a resume found its runner alive
	Up                    // the handshake came
	Quit                  // it exited in order, or its pane was closed
	Crash                 // it exited otherwise, or its runner was lost
	Ask                   // shut down, please
	Decline               // no
	Force                 // shut down: it agreed, or was not asked
	Restart               // end it and launch it again
	Relaunch              // its run has ended, in a hand-over that failed or a restart that was cut off
	Due                   // the phase's deadline passed
	End                   // the team is ending
)

// An Action is what the supervisor does on a transition.
type Action int

// The actions.
const (
	Nothing     Action = iota
	Launch             // in its pane if the runner is still there, else in a new one
	AskToStop          // ask it to leave
	Terminate          // have its runner end it
	Kill               // end its runner, which did not obey
	ReportCrash        // tell the lead of a crash that it will come back from
	Release            // release its tasks, tell the lead, close its pane
	ClosePane          // close its pane, and keep everything else for resume
	UndoSpawn          // take back the spawn
)

// A member is restarted at most MaxRestarts times within RestartWindow.
const (
	MaxRestarts   = 3
	RestartWindow = 5 * time.Minute
)

// StartTimeout is how long a launch has for its handshake.
const StartTimeout = time.Minute

// Life is a member's state.
type Life struct {
	Phase        Phase
	Recovers     bool // it is restarted after a crash
	MayExitEarly bool // it may finish before its handshake, as a script can
	Spawned      bool // it has been up, so its spawn succeeded

	restarts []time.Time
}

// Next returns the state after an event, and what to do about it.
func (l Life) Next(e Event, now time.Time) (Life, Action) {
	switch l.Phase {
	case New, Stopped, Crashed:
		return l.whileDown(e)
	case Starting, Running, Asked:
		return l.whileUp(e, now)
	case Stopping, Restarting, Parking:
		return l.whileEnding(e)
	case Recovering:
		return l.whileRecovering(e)
	}
	return l, Nothing
}

func (l Life) to(phase Phase, action Action) (Life, Action) {
	l.Phase = phase
	return l, action
}

func (l Life) whileDown(e Event) (Life, Action) {
	switch e {
	case Begin, Restart:
		l.restarts = nil
		return l.to(Starting, Launch)
	case Adopt:
		return l.to(Starting, Nothing)
	case End:
		return l.to(Parked, Nothing)
	}
	return l, Nothing
}

func (l Life) whileUp(e Event, now time.Time) (Life, Action) {
	switch {
	case e == Up && l.Phase == Starting:
		l.Spawned = true
		return l.to(Running, Nothing)
	case e == Quit && (l.Spawned || l.MayExitEarly), e == Crash && l.Phase == Asked:
		l.Spawned = true
		return l.to(Stopped, Release)
	case (e == Quit || e == Crash) && !l.Spawned:
		return l.to(Aborted, UndoSpawn)
	case e == Crash:
		return l.afterCrash(now)
	case e == Relaunch && l.Phase != Asked:
		return l.to(Starting, Launch)
	case e == Ask && l.Phase == Running:
		return l.to(Asked, AskToStop)
	case e == Decline && l.Phase == Asked:
		return l.to(Running, Nothing)
	case e == Due && l.Phase == Starting:
		return l.to(Starting, Kill)
	case e == Force, e == Ask && l.Phase == Starting, (e == Due || e == End) && l.Phase == Asked, e == End && !l.Spawned:
		return l.to(Stopping, Terminate)
	case e == Restart && l.Spawned:
		return l.to(Restarting, Terminate)
	case e == End:
		return l.to(Parking, Terminate)
	}
	return l, Nothing
}

func (l Life) afterCrash(now time.Time) (Life, Action) {
	l.restarts = slices.DeleteFunc(slices.Clone(l.restarts), func(t time.Time) bool { return now.Sub(t) >= RestartWindow })
	if !l.Recovers || len(l.restarts) >= MaxRestarts {
		return l.to(Crashed, Release)
	}
	l.restarts = append(l.restarts, now)
	return l.to(Recovering, ReportCrash)
}

func (l Life) whileEnding(e Event) (Life, Action) {
	exited := e == Quit || e == Crash
	switch {
	case exited && !l.Spawned:
		return l.to(Aborted, UndoSpawn)
	case exited && l.Phase == Stopping:
		return l.to(Stopped, Release)
	case exited && l.Phase == Restarting:
		return l.to(Starting, Launch)
	case exited:
		return l.to(Parked, ClosePane)
	case e == Due:
		return l.to(l.Phase, Kill)
	case e == End && l.Phase == Restarting:
		return l.to(Parking, Nothing)
	case (e == Ask || e == Force) && l.Phase == Restarting:
		return l.to(Stopping, Nothing)
	}
	return l, Nothing
}

func (l Life) whileRecovering(e Event) (Life, Action) {
	switch e {
	case Due, Restart:
		return l.to(Starting, Launch)
	case Quit, Ask, Force: // Quit: the user closed the pane that it would have come back in
		return l.to(Stopped, Release)
	case End:
		return l.to(Parked, ClosePane)
	}
	return l, Nothing
}

// Deadline returns how long the phase may last before Due, or 0 for ever. How
// long Asked lasts is the asker's choice.
func (l Life) Deadline() time.Duration {
	switch l.Phase {
	case Starting:
		return StartTimeout
	case Stopping, Restarting, Parking:
		return 6 * time.Second // twice what a runner needs for TERM and KILL
	case Recovering:
		return 500 * time.Millisecond << (2 * (len(l.restarts) - 1))
	}
	return 0
}
