package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"ciurma/internal/plain"
	"ciurma/internal/proc"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/drivers"
	"ciurma/supervisor/internal/startup"
	"ciurma/supervisor/internal/terminals"
)

// liveScript is the lead of the team that CheckLive runs.
const liveScript = `set -e
ciurma spawn probe --agent "$0" --timeout 90s
ciurma send probe "This is a check of ciurma's delivery. Answer with the word ok." --wait --timeout 90s`

// CheckLive runs a real team of two: it opens a pane for a teammate of the
// kind o.Agent, passes it one message, and checks that nothing is left.
func CheckLive(ctx context.Context, o startup.Options) Finding {
	var output bytes.Buffer
	teammate := o.Agent
	t := team.Team{Root: o.Root, Name: "doctor-" + uuid.NewString()[:8]}
	o.Team, o.Agent, o.Words = t.Name, drivers.Command.Traits().Name, []string{"/bin/sh", "-c", liveScript, teammate}
	o.TeammateMode = cmp.Or(terminals.PanesMode(ctx, o.Env), o.TeammateMode)
	if !o.Terminal {
		o.Stdout, o.Stderr = &output, io.Discard
	}
	code, err := startup.Start(ctx, o)
	if err == nil && code != 0 {
		err = fmt.Errorf("the test team failed:\n%s", cmp.Or(plain.Tail(output.String(), 20), "see its output above"))
	}
	meta, _ := t.Meta()
	if err == nil {
		err = checkNothingLeft(ctx, t, meta, o.Env)
	}
	if meta.Ended() {
		err = errors.Join(err, t.Erase())
	}
	if err != nil {
		return Finding{Fail, "live", err.Error()}
	}
	return Finding{OK, "live", fmt.Sprintf("a %s teammate opened (%s), took a message and left nothing behind", teammate, meta.Place.Backend)}
}

func checkNothingLeft(ctx context.Context, t team.Team, meta team.Meta, env []string) error {
	members, err := t.OwnMembers()
	for _, m := range members {
		if pids := (proc.Family{Mark: team.SpawnMark(m.Spawn)}).PIDs(); len(pids) > 0 {
			err = errors.Join(err, fmt.Errorf("processes %v of %s are still running: end them", pids, m.Name))
		}
	}
	if backend := terminals.Reach(env, meta.Place); backend != nil {
		left, failure := backend.List(ctx)
		err = errors.Join(err, failure)
		if len(left) > 0 {
			err = errors.Join(err, fmt.Errorf("pane %s is still open: close it", left[0].ID))
		}
	}
	if !meta.Ended() {
		err = errors.Join(err, fmt.Errorf("team %s has not ended: run 'ciurma stop --team %[1]s'", t.Name))
	}
	return err
}
