package team

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"ciurma/internal/plain"
	"ciurma/internal/settings"
	"ciurma/internal/worktree"
)

// A LandRequest says which branches to land, and how.
type LandRequest struct {
	// Names are those of teammates with worktrees, or All.
	Names []string
	// Pins, from Team.PinLanding, stand in for Names. Nothing that was committed after them lands.
	Pins []LandingPin

	Squash bool // one commit for each branch
	DryRun bool // merge and check, but move nothing and tell nobody

	// Settings returns those of a Member.Folder, where "" is the team's. They hold the
	// commands. With nil they are read from the user's files, before anything lands.
	Settings func(folder string) (settings.Settings, error)
	// Check, if it is set, stands in for checkCommand.
	Check *string

	// Output gets each step and what the commands print, in whole lines that are safe to show.
	Output io.Writer
}

// A LandingPin is a teammate's branch as it stood at one moment.
type LandingPin struct {
	Name   string `json:"name"`
	Branch string `json:"branch"`
	Repo   string `json:"repo"` // the checkout that it lands in
	Commit string `json:"commit"`

	Onto string `json:"onto,omitempty"` // if set, the only branch that it may land on
}

// PinLanding returns the branches of the named teammates, or of All, as they stand now.
func (t Team) PinLanding(ctx context.Context, names []string) (pins []LandingPin, err error) {
	branches, err := t.branchesToLand(names)
	for _, b := range branches {
		if b.Tip, err = b.tree.Landable(ctx); err != nil {
			return nil, Refusef("%s cannot land: %v", b.Branch, err)
		}
		pins = append(pins, LandingPin{Name: b.Name, Branch: b.Branch, Repo: b.Repo, Commit: b.Tip})
	}
	return pins, err
}

// Land lands branches one at a time, blockers first, each only if it passes the check on
// top of those before. It works after the team has ended. An error means that it could not
// begin or was cut short; a branch that did not land is told by [Landings.Err].
func (a Actor) Land(ctx context.Context, req LandRequest) (Landings, error) {
	if err := a.OnlyUser("run 'ciurma land' (a lead agent asks with land_work)"); err != nil {
		return nil, err
	}
	output := &safeLines{to: cmp.Or(req.Output, io.Discard)}
	defer output.flush()
	l := landing{Actor: a, LandRequest: req, output: output, landers: map[string]*worktree.Lander{}}
	defer l.endTurns()
	if err := l.begin(); err != nil {
		return nil, err
	}
	ctx, done := a.Team.beginMerge(ctx)
	defer done()
	if err := l.survey(ctx); err != nil {
		return nil, err
	}
	var results Landings
	for _, b := range l.branches {
		if b.Outcome == "" && ctx.Err() == nil {
			l.land(ctx, b)
		}
		if b.Outcome == "" {
			b.end(LandingStopped, context.Cause(ctx).Error())
		}
		results = append(results, b.Landing)
	}
	if results.Err() != nil {
		return results, context.Cause(ctx)
	}
	return results, nil
}

// A landing is one call of Land.
type landing struct {
	Actor
	LandRequest
	output   *safeLines
	dir      string // the team's
	tasks    TaskList
	branches []*landingBranch
	unnamed  []*landingBranch            // the team's other branches, whose commits those may hold
	landers  map[string]*worktree.Lander // by checkout
}

// begin finds the branches, and fixes their commands.
func (l *landing) begin() error {
	meta, err := l.Team.Meta()
	if err != nil {
		return err
	}
	l.dir = meta.Dir
	if l.Pins != nil {
		l.Names = nil
	}
	for _, pin := range l.Pins {
		l.Names = append(l.Names, pin.Name)
	}
	if l.branches, err = l.Team.branchesToLand(l.Names); err != nil {
		return err
	}
	checks := map[string]worktree.Check{}
	for _, b := range l.branches {
		if _, read := checks[b.folder]; !read {
			if checks[b.folder], err = l.checkOf(b.folder); err != nil {
				return err
			}
		}
		b.check = checks[b.folder]
	}
	return nil
}

func (l *landing) checkOf(folder string) (_ worktree.Check, err error) {
	dir := cmp.Or(folder, l.dir)
	var s settings.Settings
	if l.Settings != nil {
		s, err = l.Settings(folder)
	} else {
		s, err = settings.Load(settings.Sources{Root: l.Team.Root, Dir: dir, Env: l.env()})
	}
	if err != nil {
		return worktree.Check{}, err
	}
	if l.LandRequest.Check == nil {
		if err := refuseUntrustedCheck(s); err != nil {
			return worktree.Check{}, err
		}
	}
	for _, warning := range s.CiurmaWarnings() {
		l.say("%s", warning)
	}
	command := strings.TrimSpace(*cmp.Or(l.LandRequest.Check, &s.CheckCommand))
	if command == "" {
		l.say("nothing is checked in %s: set checkCommand in ciurma.json, or give --check", dir)
	}
	return worktree.Check{Setup: s.WorktreeSetup, Command: command, Timeout: s.CheckTimeout, Dir: dir, Env: s.Environ()}, nil
}

// refuseUntrustedCheck keeps work from landing unchecked only because the project's check may not run.
func refuseUntrustedCheck(s settings.Settings) error {
	if s.CheckLeftOut && s.CheckCommand == "" {
		return Refusef("nothing was checked or landed: %s is not trusted, so the checkCommand of its ciurma.json may not run. Run 'ciurma trust' there and then 'ciurma land', or give that --check", s.Sources.Dir)
	}
	return nil
}

func (l *landing) say(format string, args ...any) {
	_, _ = fmt.Fprintf(l.output, "ciurma: "+format+"\n", args...) // it never fails
}

// takeTurns waits for each checkout, in an order that all landings share. The
// team's own is among them even with nothing to land, since it may need tidying.
func (l *landing) takeTurns(ctx context.Context) (failures map[string]error) {
	failures = map[string]error{}
	for _, b := range l.branches {
		failures[b.Repo] = nil
	}
	if repo, err := worktree.Repository(ctx, l.dir); err == nil && len(l.branches) == 0 {
		failures[repo] = nil
	}
	for _, repo := range slices.Sorted(maps.Keys(failures)) {
		if lander, err := worktree.NewLander(ctx, repo, l.DryRun, l.output); err != nil {
			failures[repo] = err
		} else {
			l.landers[repo] = lander
		}
	}
	return failures
}

func (l *landing) endTurns() {
	for _, lander := range l.landers {
		lander.Close()
	}
}

// land lands one branch, unless it has to wait for another.
func (l *landing) land(ctx context.Context, b *landingBranch) {
	needed, err := l.neededBy(ctx, b)
	if err != nil {
		l.fail(ctx, b, err)
		return
	}
	var brought []string
	for _, other := range needed {
		if other.Outcome != "" {
			b.end(LandingWaits, fmt.Sprintf("it builds on the work of %s, which did not land (%s)", other.Name, other.Outcome))
			return
		}
		brought = append(brought, other.Name) // it was not named, or each needs the other
	}
	candidate := worktree.Candidate{Tree: b.tree, Commit: b.Tip, Check: b.check}
	if l.Squash {
		candidate.Squash = l.squashMessage(ctx, b)
	}
	commit, err := b.lander.Land(ctx, candidate)
	switch {
	case err != nil:
		l.fail(ctx, b, err)
		return
	case commit == "":
		b.end(LandingNothing, b.Onto+" has all its work")
		return
	}
	b.Commit, b.Checked = commit, b.check.Command != ""
	verdict := "checked nothing"
	if b.Checked {
		verdict = "the check passed"
	}
	verdict = plain.Reasons(verdict, plain.Labelled("with work of ", plain.List(brought)))
	if l.DryRun {
		b.end(LandingPassed, verdict)
		return
	}
	b.end(LandingLanded, verdict)
	l.noteLanded(b)
	l.Team.Log(EventMember, b.Name, "landed %s on %s as %.12s: %s", b.Branch, b.Onto, commit, verdict)
}

// fail gives a branch the outcome that err stands for, and tells its owner what is theirs to mend.
func (l *landing) fail(ctx context.Context, b *landingBranch, err error) {
	conflict, conflicts := errors.AsType[*worktree.ConflictError](err)
	check, failed := errors.AsType[*worktree.CheckError](err)
	_, stopped := errors.AsType[worktree.StoppedError](err)
	switch {
	case conflicts && conflict.Dirty:
		b.Files = conflict.Files
		b.end(LandingStopped, "in your checkout, "+conflict.Error())
	case conflicts:
		b.Files = conflict.Files
		b.end(LandingConflict, "in "+plain.List(b.Files))
		l.tell(ctx, b, fmt.Sprintf("Your branch %s did not land: it conflicts with %s in %s. In your worktree, run 'git merge %[2]s', resolve the conflicts and commit.",
			b.Branch, b.Onto, plain.List(b.Files)))
	case failed:
		b.Output = check.Output
		b.end(LandingFailed, check.Cause)
		l.tell(ctx, b, fmt.Sprintf("Your branch %s did not land: merged with %s, %s. In your worktree, run 'git merge %[2]s', fix it and commit.%[4]s",
			b.Branch, b.Onto, check.Cause, plain.Labelled(" The output ends:\n", check.Output)))
	case ctx.Err() != nil:
		b.end(LandingStopped, context.Cause(ctx).Error())
	case stopped:
		b.end(LandingStopped, err.Error())
	default:
		b.end(LandingError, err.Error())
	}
}

// safeLines passes on whole lines of what a program prints, as plain text. It never fails.
type safeLines struct {
	to   io.Writer
	line []byte
}

func (s *safeLines) Write(p []byte) (int, error) {
	const longest = 16 << 10
	for part := range bytes.Lines(p) {
		if s.line = append(s.line, part...); len(s.line) > longest || bytes.HasSuffix(part, []byte("\n")) {
			s.flush()
		}
	}
	return len(p), nil
}

func (s *safeLines) flush() {
	if len(s.line) > 0 {
		_, _ = fmt.Fprintln(s.to, plain.Output(s.line)) // a landing goes on unwatched
		s.line = s.line[:0]
	}
}
