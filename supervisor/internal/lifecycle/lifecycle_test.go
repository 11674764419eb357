package lifecycle

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func TestWhatFollowsWhat(t *testing.T) {
	var (
		initial = Life{}
		script  = Life{MayExitEarly: true}
		worker  = Life{Phase: Running, Spawned: true}
		model   = Life{Phase: Running, Spawned: true, Recovers: true}
	)
	for name, c := range map[string]struct {
		life   Life
		events []Event
		phase  Phase
		action Action
	}{
		"a spawn succeeds at the handshake":          {initial, []Event{Begin, Up}, Running, Nothing},
		"an exit before it takes the spawn back":     {initial, []Event{Begin, Quit}, Aborted, UndoSpawn},
		"but a script may simply have finished":      {script, []Event{Begin, Quit}, Stopped, Release},
		"though not have failed":                     {script, []Event{Begin, Crash}, Aborted, UndoSpawn},
		"a start that hangs is killed":               {initial, []Event{Begin, Due}, Starting, Kill},
		"the team's end takes a spawn back":          {initial, []Event{Begin, End, Quit}, Aborted, UndoSpawn},
		"an adopted member is not launched":          {initial, []Event{Adopt}, Starting, Nothing},
		"a crashed worker stays down":                {worker, []Event{Crash}, Crashed, Release},
		"a crashed model is launched again":          {model, []Event{Crash, Due}, Starting, Launch},
		"unless its pane is closed meanwhile":        {model, []Event{Crash, Quit}, Stopped, Release},
		"a model that was quit stays down":           {model, []Event{Quit}, Stopped, Release},
		"a shutdown is a request":                    {model, []Event{Ask}, Asked, AskToStop},
		"that may be declined":                       {model, []Event{Ask, Decline}, Running, Nothing},
		"and not ignored":                            {model, []Event{Ask, Due}, Stopping, Terminate},
		"a runner that does not obey is killed":      {model, []Event{Force, Due}, Stopping, Kill},
		"a crash while asked is the shutdown":        {model, []Event{Ask, Crash}, Stopped, Release},
		"a restart waits for the exit":               {worker, []Event{Restart, Quit}, Starting, Launch},
		"a shutdown overrules a restart":             {worker, []Event{Restart, Force, Quit}, Stopped, Release},
		"the team's end keeps a member for resume":   {worker, []Event{End, Crash}, Parked, ClosePane},
		"also one that was about to come back":       {model, []Event{Crash, End}, Parked, ClosePane},
		"but not one that was leaving":               {model, []Event{Ask, End, Quit}, Stopped, Release},
		"a member that is down can be brought back":  {worker, []Event{Crash, Restart}, Starting, Launch},
		"but not once the team has ended":            {worker, []Event{Crash, End, Restart}, Parked, Nothing},
		"a second report of one death does nothing":  {worker, []Event{Crash, Crash}, Crashed, Nothing},
		"nor does it count as a model's second fall": {model, []Event{Crash, Crash}, Recovering, Nothing},
	} {
		t.Run(name, func(t *testing.T) {
			life, action := c.life, Nothing
			for _, e := range c.events {
				life, action = life.Next(e, epoch)
			}
			assert.Equal(t, c.phase, life.Phase)
			assert.Equal(t, c.action, action)
		})
	}
}

// crashes has a model crash at each interval, and returns the waits before its restarts.
func crashes(n int, interval time.Duration) (life Life, waits []time.Duration) {
	life = Life{Phase: Running, Spawned: true, Recovers: true}
	for i := range n {
		now := epoch.Add(time.Duration(i) * interval)
		if life, _ = life.Next(Crash, now); life.Phase == Recovering {
			waits = append(waits, life.Deadline())
			life, _ = life.Next(Due, now)
		}
	}
	return life, waits
}

func TestRestartsBackOffAndStopAtThreeInFiveMinutes(t *testing.T) {
	life, waits := crashes(4, time.Minute)
	assert.Equal(t, []time.Duration{500 * time.Millisecond, 2 * time.Second, 8 * time.Second}, waits)
	assert.Equal(t, Crashed, life.Phase)

	life, _ = life.Next(Begin, epoch)
	life, _ = life.Next(Crash, epoch)
	assert.Equal(t, 500*time.Millisecond, life.Deadline(), "one that is brought back starts afresh")
}

func TestRareCrashesNeverAddUp(t *testing.T) {
	_, waits := crashes(20, 2*time.Minute)
	assert.Len(t, waits, 20)
}

func TestWhateverHappenedTheTeamsEndSettlesAMember(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		life := Life{Recovers: rapid.Bool().Draw(t, "recovers"), MayExitEarly: rapid.Bool().Draw(t, "mayExitEarly")}
		for _, e := range rapid.SliceOf(rapid.IntRange(int(Begin), int(Due))).Draw(t, "events") {
			life, _ = life.Next(Event(e), epoch)
		}
		life, action := life.Next(End, epoch)
		require.NotEqual(t, Launch, action)
		if !life.Phase.Settled() {
			require.Positive(t, life.Deadline(), "every wait is bounded")
			life, action = life.Next(Due, epoch)
			require.Equal(t, Kill, action)
			life, _ = life.Next(Crash, epoch)
		}
		require.True(t, life.Phase.Settled())
	})
}
