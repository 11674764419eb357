package tmux

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"

	"ciurma/panes"
	"ciurma/panes/internal/process"
)

// ownerOption is set, to the team's mark, on a session that we opened.
const ownerOption = "@ciurma-owner"

// OpenSession runs argv as the lead, in the detached session "ciurma-<team>"
// of the server that plain tmux reaches under env, for a terminal of the given
// size. That program is expected to call Here with the same team and tag.
//
// If the team's session has survived, the lead joins it. If the name is
// someone else's, the new session's gets a number. The session ends with its
// last pane.
func OpenSession(ctx context.Context, env []string, team, tag string, argv []string, cols, rows int) (*Backend, error) {
	if _, err := Version(ctx, env); err != nil {
		return nil, err
	}
	b, err := rejoinSession(ctx, env, team, tag, argv)
	if errors.Is(err, errNoSession) {
		b = At(env, panes.Place{Backend: backendName, Team: team, Tag: tag})
		b, err = b.newSession(ctx, argv, cols, rows)
	}
	if err != nil {
		return nil, fmt.Errorf("open a tmux session for %s: %w", team, err)
	}
	return b, nil
}

var errNoSession = errors.New("the team has no session")

func rejoinSession(ctx context.Context, env []string, team, tag string, argv []string) (*Backend, error) {
	b, err := connect(ctx, env, team, tag)
	if errors.Is(err, errGone) {
		return nil, errNoSession
	}
	if err != nil {
		return nil, err
	}
	all, err := b.look(ctx)
	if err != nil {
		return nil, err
	}
	if len(all.panes(pane.isInOurSession)) == 0 {
		return nil, errNoSession
	}
	l := b.leadLaunch(argv)
	l.setUp = func(target string) script {
		return append(b.leadLaunch(argv).setUp(target), cmd("select-window", "-t", target), cmd("select-pane", "-t", target))
	}
	b.place.Lead, err = b.launch(ctx, l)
	return b, err
}

func (b *Backend) leadLaunch(argv []string) launch {
	return launch{lead: true, argv: argv, setUp: func(target string) script {
		return append(b.markLead(target), setPane(target, "remain-on-exit", "off"))
	}}
}

// notInSessionName matches what tmux would rewrite, or read as part of a target.
var notInSessionName = regexp.MustCompile(`[^\pL\pN_-]`)

func (b *Backend) newSession(ctx context.Context, argv []string, cols, rows int) (*Backend, error) {
	if err := checkArgv(argv); err != nil {
		return nil, err
	}
	base := "ciurma-" + notInSessionName.ReplaceAllString(b.place.Team, "_")
	for name, n := base, 2; ; name, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		out, err := b.server.run(ctx, b.planSession(name, argv, cols, rows), "start-server", ";")
		if process.Said(err, "duplicate session") {
			continue
		}
		if err != nil {
			return nil, err
		}
		said := answers(out)
		if len(said) != 2 {
			return nil, fmt.Errorf("tmux answered %q", out)
		}
		place := b.place
		place.Lead, place.Server = said[0], said[1]
		return At(b.server.env, place), nil
	}
}

// planSession answers with the lead's pane and the server's address.
func (b *Backend) planSession(name string, argv []string, cols, rows int) script {
	if cols < 1 || rows < 2 {
		cols, rows = 80, 24
	}
	rows-- // for the status line, which tmux counts only once a client is attached
	l, target := b.leadLaunch(argv), "="+name+":"
	s := script{
		cmd("new-session", l.creatorArgs("-s", name, "-n", b.windowName(), "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))...),
		setSession(target, "destroy-unattached", "off"),
		setSession(target, "mouse", "on"),
		setSession(target, ownerOption, b.mark),
		setWindow(target, "allow-rename", "off"),
	}
	return append(append(s, l.setUp(target)...), show(addressFormat))
}

// Attach returns the command that brings the team onto the caller's terminal;
// the caller connects it to that terminal and runs it. Inside the same server
// it switches the client and ends at once. Elsewhere it lasts until the person
// detaches or the session ends.
func (b *Backend) Attach(ctx context.Context) (*exec.Cmd, error) {
	all, err := b.look(ctx)
	if err != nil {
		return nil, fmt.Errorf("attach to tmux: %w", err)
	}
	ours := append(all.panes(pane.isLead), all.panes(pane.isTeammate)...)
	if len(ours) == 0 {
		return nil, errors.New("attach to tmux: the team has no panes left")
	}
	// When our session ends, the person is to be back where they came from.
	env, verb, detach := b.server.env.Without("TMUX"), "attach-session", "on"
	if b.server.holdsCaller() {
		env, verb, detach = b.server.env, "switch-client", "off"
	}
	args := []string{verb, "-t", ours[0].id}
	if ours[0].sessionOurs {
		args = []string{"set-option", "-t", ours[0].session, "detach-on-destroy", detach, ";", verb, "-t", ours[0].session}
	}
	return env.Command(ctx, "tmux", b.server.args(args...)...)
}
