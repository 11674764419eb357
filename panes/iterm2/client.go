package iterm2

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ciurma/internal/diag"
	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/process"
)

const (
	// callTimeout is ours to set: the Python it2 waits for ever.
	callTimeout = 15 * time.Second

	exitNoConnection = 2
	exitNoSession    = 3

	installAdvice = "install it with `uv tool install it2` or `pipx install it2`, or set CIURMA_IT2 to its path"
	enableAdvice  = `turn on "Enable Python API" in iTerm2, under Settings > General > Magic`
)

var errNoSession = errors.New("no such session")

// isSessionID guards every call: to it2, "" is whichever session has the
// focus, and "active" and "all" are special too.
func isSessionID(id string) bool {
	return regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`).MatchString(id)
}

// ownSession takes the ID out of "w0t0p0:ID" or "w0t0p0.ID".
func ownSession(env process.Env) string {
	value := env.Get("ITERM_SESSION_ID")
	if id := value[strings.LastIndexAny(value, ":.")+1:]; isSessionID(id) {
		return id
	}
	return ""
}

// A session is one pane of iTerm2.
type session struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	TTY    string `json:"tty"`
	Cols   int    `json:"cols"`
	Rows   int    `json:"rows"`
	Window string `json:"window_id"`
	Tab    string `json:"tab_id"`
}

type sessions []session

func (all sessions) where(keep func(session) bool) sessions {
	return slices.DeleteFunc(slices.Clone(all), func(s session) bool { return !keep(s) })
}

func (all sessions) find(id string) (session, bool) {
	if i := slices.IndexFunc(all, func(s session) bool { return s.ID == id }); i >= 0 {
		return all[i], true
	}
	return session{}, false
}

// A client is the one door to it2. A call takes about half a second.
type client struct {
	env         process.Env
	program     string
	cookieSpent atomic.Bool
}

func newClient(env process.Env) *client {
	return &client{env: env, program: cmp.Or(env.Get("CIURMA_IT2"), "it2")}
}

// call uses $ITERM2_COOKIE until it is refused: most open only one connection.
// With none, it2 asks iTerm2 for one.
func (c *client) call(ctx context.Context, args ...string) (string, error) {
	if c.env.Get("ITERM2_COOKIE") != "" && !c.cookieSpent.Load() {
		out, err := c.run(ctx, c.env, args)
		if exitCode(err) != exitNoConnection {
			return out, err
		}
		diag.Fallback("it2 without ITERM2_COOKIE", "iTerm2 refused it")
		c.cookieSpent.Store(true)
	}
	return c.run(ctx, c.env.Without("ITERM2_COOKIE", "ITERM2_KEY"), args)
}

// exitCode is 0 unless it2 itself reported err.
func exitCode(err error) int {
	if failure, ok := errors.AsType[*process.Failure](err); ok {
		return failure.Code
	}
	return 0
}

func (c *client) run(ctx context.Context, env process.Env, args []string) (string, error) {
	began := time.Now()
	out, err := env.Run(ctx, process.Call{Program: c.program, Args: args, Timeout: callTimeout})
	if diag.On() {
		logCall(args, out, err, began)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not installed: %s; then %s", c.program, installAdvice, enableAdvice)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("%w; iTerm2 may be busy, or waiting for you to answer a dialog", err)
	}
	if err != nil {
		return "", fmt.Errorf("it2 %s %s: %w", args[0], args[1], err)
	}
	return strings.TrimSpace(out), nil
}

// list leaves out buried sessions, and those that a maximized pane hides.
func (c *client) list(ctx context.Context) (sessions, error) {
	out, err := c.call(ctx, "session", "list", "--json")
	if exitCode(err) != 0 {
		return nil, fmt.Errorf("%w; %s", err, enableAdvice)
	}
	if err != nil {
		return nil, err
	}
	var all sessions
	if err := json.Unmarshal([]byte(out), &all); err != nil {
		return nil, fmt.Errorf("%s printed no list of sessions (%w): %s", c.program, err, installAdvice)
	}
	for i, s := range all { // the bundled it2 leaves iTerm2's escapes in
		all[i].Name, all[i].TTY = strings.ReplaceAll(s.Name, `\/`, "/"), strings.ReplaceAll(s.TTY, `\/`, "/")
	}
	return all, nil
}

// callOnSession makes a call that concerns one session, hidden or not, and
// returns errNoSession if it is gone.
func (c *client) callOnSession(ctx context.Context, id string, args ...string) (string, error) {
	if !isSessionID(id) {
		return "", errNoSession
	}
	out, err := c.call(ctx, append([]string{"session"}, args...)...)
	if exitCode(err) == exitNoSession || process.StderrContains(err, "Get variable failed with status 1") {
		return "", errNoSession
	}
	return out, err
}

// focused returns the ID of the session that has the keyboard, or "" if iTerm2 names none.
func (c *client) focused(ctx context.Context) (string, error) {
	out, err := c.call(ctx, "session", "get-var", "id") // the one call that is meant for whichever has the focus
	if id := unquote(out); isSessionID(id) {
		return id, nil
	}
	if err != nil && exitCode(err) == 0 {
		return "", err
	}
	diag.Fallback("leaving the focus to iTerm2", "it did not say which pane has it")
	return "", nil
}

func (c *client) split(ctx context.Context, id string, d layout.Direction) (string, error) {
	args := []string{"split", "-s", id}
	if d == layout.Across {
		args = append(args, "-v")
	}
	out, err := c.callOnSession(ctx, id, args...)
	if err != nil {
		return "", err
	}
	if _, created, _ := strings.Cut(out, "Created new pane: "); isSessionID(created) {
		return created, nil
	}
	return "", fmt.Errorf("it2 session split named no session: %q", out)
}

// newTab opens a tab in a window, or with "" in the current one, types a line there, and returns the tab's ID.
func (c *client) newTab(ctx context.Context, window, line string) (string, error) {
	args := []string{"tab", "new", "-c", line}
	if window != "" {
		args = append(args, "-w", window)
	}
	out, err := c.call(ctx, args...)
	if err != nil {
		return "", err
	}
	if _, tab, _ := strings.Cut(out, "Created new tab: "); tab != "" {
		return tab, nil
	}
	return "", fmt.Errorf("it2 tab new named no tab: %q", out)
}

// typeLine types text, and Return.
func (c *client) typeLine(ctx context.Context, id, text string) error {
	_, err := c.callOnSession(ctx, id, "run", "-s", id, "--", text)
	return err
}

func (c *client) focus(ctx context.Context, id string) error {
	_, err := c.callOnSession(ctx, id, "focus", id)
	return err
}

func (c *client) close(ctx context.Context, id string) error {
	_, err := c.callOnSession(ctx, id, "close", "-f", "-s", id)
	return err
}

func (c *client) setName(ctx context.Context, id, name string) error {
	_, err := c.callOnSession(ctx, id, "set-name", "-s", id, "--", name)
	return err
}

// setVar stores a value that needs no escaping in JSON. The bundled it2 unsets a
// variable whose value is not JSON, and the Python one keeps the quotes.
func (c *client) setVar(ctx context.Context, id, name, value string) error {
	_, err := c.callOnSession(ctx, id, "set-var", "-s", id, name, `"`+value+`"`)
	return err
}

// getVar returns what setVar stored. For an unset variable it returns a remark instead.
func (c *client) getVar(ctx context.Context, id, name string) (string, error) {
	out, err := c.callOnSession(ctx, id, "get-var", "-s", id, name)
	return unquote(out), err
}

// unquote takes off the quotes of setVar, and those of the JSON that the bundled it2 prints.
func unquote(value string) string { return strings.Trim(value, "\"\\\n") }
