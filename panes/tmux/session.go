package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"ciurma/internal/diag"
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
	if process.Env(env).Get("TMUX") != "" {
		if _, err := connect(ctx, env, team, tag); errors.Is(err, errGone) {
			diag.Fallback("the default tmux server", "the one that $TMUX names has exited")
			env = process.Env(env).Without("TMUX")
		}
	}
	b, err := rejoinSession(ctx, env, team, tag, argv)
	if errors.Is(err, errNoSession) || errors.Is(err, errGone) {
		fresh := At(env, panes.Place{Backend: backendName, Team: team, Tag: tag})
		b, err = fresh.newSession(ctx, fresh.leadLaunch(argv), cols, rows)
	}
	if err != nil {
		return nil, fmt.Errorf("open a tmux session for %s: %w", team, err)
	}
	return b, nil
}

var errNoSession = errors.New("the team has no session")

func rejoinSession(ctx context.Context, env []string, team, tag string, argv []string) (*Backend, error) {
	if err := checkArgv(argv); err != nil {
		return nil, err
	}
	b, err := connect(ctx, env, team, tag)
	if err != nil {
		return nil, err
	}
	all, err := b.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if len(all.panes(pane.isInOurSession)) == 0 {
		return nil, errNoSession
	}
	b.place.Lead, err = b.launch(ctx, b.leadLaunch(argv))
	return b, err
}

func (b *Backend) leadLaunch(argv []string) launch {
	return launch{lead: true, argv: argv, setUp: func(target string) script {
		return append(b.markLead(target),
			setPane(target, "remain-on-exit", "off"),
			cmd("select-window", "-t", target),
			cmd("select-pane", "-t", target))
	}}
}

// notInSessionName matches what tmux would rewrite, or read as part of a target.
const notInSessionName = `[^\pL\pN_-]`

func (b *Backend) newSession(ctx context.Context, l launch, cols, rows int) (*Backend, error) {
	base := "ciurma-" + regexp.MustCompile(notInSessionName).ReplaceAllString(b.place.Team, "_")
	name, taken := base, 0
	var out string
	var err error
	for range maxAttempts {
		out, err = b.server.run(ctx, b.planSession(name, l, cols, rows), "start-server", ";")
		if process.StderrContains(err, "duplicate session") {
			diag.Fallback("a numbered session name", "another tmux session has the name")
			taken++
			name = fmt.Sprintf("%s-%d", base, taken+1)
		} else if !errors.Is(err, errGone) { // we may meet a server that is just exiting
			break
		}
	}
	answered := answers(out)
	if len(answered) != 2 {
		return nil, cmp.Or(err, fmt.Errorf("tmux answered %q", out))
	}
	ignoreHookFailure(err)
	place := b.place
	place.Lead, place.Server = answered[0], answered[1]
	b = At(b.server.env, place)
	b.markSidebars(ctx, place.Lead)
	return b, nil
}

// planSession answers with the lead's pane and the server's address.
func (b *Backend) planSession(name string, l launch, cols, rows int) script {
	if cols < 1 || rows < 2 {
		cols, rows = 80, 24
	}
	// The status line takes a row, which tmux counts only once a client is attached.
	x, y, target := strconv.Itoa(cols), strconv.Itoa(rows-1), "="+name+":"
	s := script{
		cmd("new-session", l.creatorArgs("-s", name, "-n", b.windowName(), "-x", x, "-y", y)...),
		setSession(target, "destroy-unattached", "off"),
		setSession(target, "mouse", "on"),
		setSession(target, ownerOption, b.mark),
		setWindow(target, "allow-rename", "off"),
		// tmux 3.2 may ignore the size given to new-session.
		cmd("resize-window", "-t", target, "-x", x, "-y", y),
		unsetWindow(target, "window-size"),
		// The stock status line cuts the session's name short, and the windows say it anyway.
		when(target, stockStatusLeft, setSession(target, "status-left", "")),
	}
	return append(append(s, l.setUp(target)...), show(addressFormat))
}

var stockStatusLeft = equal("status-left", "[#S] ").or(equal("status-left", "[#{session_name}] "))

// Attach returns the command that brings the team onto the caller's terminal;
// the caller connects it to that terminal and runs it. Inside the same server
// it switches the client and ends at once. Elsewhere it lasts until the user
// detaches or the session ends.
func (b *Backend) Attach(ctx context.Context) (*exec.Cmd, error) {
	all, err := b.snapshot(ctx)
	if err != nil {
		return nil, fmt.Errorf("attach to tmux: %w", err)
	}
	ours := append(all.panes(pane.isLead), all.panes(pane.isTeammate)...)
	if len(ours) == 0 {
		return nil, errors.New("attach to tmux: the team has no panes left")
	}
	// When our session ends, the user is to be back where they came from.
	env, verb, detach := b.server.env.Without("TMUX"), "attach-session", "on"
	if b.server.holdsCaller() {
		env, verb, detach = b.server.env, "switch-client", "off"
	}
	args := []string{verb, "-t", ours[0].id}
	if ours[0].sessionOurs {
		args = []string{"set-option", "-t", ours[0].session, "detach-on-destroy", detach, ";", verb, "-t", ours[0].session}
	}
	args = b.server.args(args...)
	if diag.On() {
		diag.Log("tmux attach", slog.String("request", strings.Join(args, " ")))
	}
	return env.Command(ctx, "tmux", args...)
}
