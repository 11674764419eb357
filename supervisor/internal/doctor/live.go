package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/control"
	"ciurma/supervisor/internal/startup"
	"ciurma/supervisor/internal/terminals"
)

// liveSubjects are those of the checks that need a team, in the order of the report.
var liveSubjects = []string{"terminal", "focus", "marks", "labels", "title", "hidden", "call", "flush", "barrier", "clone", "orphans"}

// CheckLive runs a real team of two: it opens a pane for a teammate of the
// kind o.Agent, passes it one message, and checks that nothing is left.
func CheckLive(ctx context.Context, o startup.Options) Finding {
	where, _ := terminals.Nearest(ctx, o.Env) // the finding says where that was
	return rehearse(ctx, o, where, func(context.Context, *liveTeam) {})
}

// CheckAll is Check and CheckLive, and tries on that team what ciurma assumes of
// the terminal and the system. Its findings name no home folder and hold no key.
func CheckAll(ctx context.Context, o startup.Options) []Finding {
	findings := append([]Finding{describeSystem(o.Env)}, Check(ctx, o)...)
	return redact(append(findings, checkAssumptions(ctx, o)...), o.Env)
}

func checkAssumptions(ctx context.Context, o startup.Options) []Finding {
	where, passedOver := terminals.Nearest(ctx, o.Env)
	tell(o, "trying a team %s, for up to a minute: please stay in this pane", where.Where)
	var found []Finding
	var left orphans
	live := rehearse(ctx, o, where, func(ctx context.Context, t *liveTeam) {
		folder := filepath.Dir(t.BinDir()) // which goes with the team
		found = checkDisk(ctx, folder)
		left.file = filepath.Join(folder, "orphans")
		found = append(found, checkPanes(ctx, t, left.parent(), passedOver)...)
		left.find(ctx)
	})
	if len(found) > 0 {
		found = append(found, left.check())
	}
	return append(inOrder(found), live)
}

// inOrder gives each subject its finding, and says of one with none that it was not checked.
func inOrder(found []Finding) (all []Finding) {
	for _, subject := range liveSubjects {
		if i := slices.IndexFunc(found, func(f Finding) bool { return f.Subject == subject }); i >= 0 {
			all = append(all, found[i])
		} else {
			all = append(all, skipped(subject, "the test team did not get that far"))
		}
	}
	return all
}

func skipped(subject, why string) Finding { return Finding{Skip, subject, "not checked: " + why} }

// tell speaks to the user while the checks run.
func tell(o startup.Options, format string, args ...any) {
	if o.Stderr != nil {
		fmt.Fprintln(o.Stderr, "ciurma:", plain.Line(fmt.Sprintf(format, args...)))
	}
}

// rehearse starts a team, lets use have it, passes a message in it, and ends it.
func rehearse(ctx context.Context, o startup.Options, where terminals.Choice, use func(context.Context, *liveTeam)) Finding {
	t := newLiveTeam(o)
	err := t.run(ctx, where, func(ctx context.Context) error {
		use(ctx, t)
		return t.passMessage(ctx)
	})
	if err = errors.Join(err, t.remove(context.WithoutCancel(ctx))); err != nil {
		return Finding{Fail, "live", err.Error()}
	}
	return Finding{OK, "live", fmt.Sprintf("a %s teammate opened (%s), took a message and left nothing behind", o.Agent, where.Mode)}
}

// passMessage spawns a teammate of the kind that the user asked for, and waits until it has a message.
func (t *liveTeam) passMessage(ctx context.Context) error {
	const name, limit = "probe", 3 * time.Minute
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("gave up after %v", limit))
	defer cancel()
	probe, err := control.Spawn.Call(ctx, t.user(), control.SpawnRequest{Name: name, Agent: t.options.Agent})
	if err != nil {
		return err
	}
	if probe.State == string(team.Blocked) {
		tell(t.options, "%s waits for you (%s): answer in its pane, or with 'ciurma attach --team %s' if you see none", name, probe.Reason, t.Name)
	}
	since := *t.RecentHistory(0)
	receipts, err := t.user().Send(ctx, []string{name}, team.Letter{Text: "This is a check of ciurma's delivery. Answer with the word ok."})
	if err != nil {
		return err
	}
	return t.AwaitDelivery(ctx, since, receipts[0])
}
