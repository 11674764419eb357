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
	"time"

	"ciurma/internal/diag"
	"ciurma/panes/internal/layout"
	"ciurma/panes/internal/process"
)

const (
	// callTimeout is ours to set: the Python it2 waits for ever.
	callTimeout = 15 * time.Second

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

// A client is the one door to it2.
type client struct {
	env     process.Env
	program string
}

func newClient(env process.Env) client {
	return client{env: env, program: cmp.Or(env.Get("CIURMA_IT2"), "it2")}
}

func (c client) call(ctx context.Context, args ...string) (string, error) {
	began := time.Now()
	out, err := c.env.Run(ctx, process.Call{Program: c.program, Args: args, Timeout: callTimeout})
	if diag.On() {
		logCall(args, out, err, began)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not installed: %s; then %s", c.program, installAdvice, enableAdvice)
	}
	if err != nil {
		return "", fmt.Errorf("it2 %s %s: %w", args[0], args[1], err)
	}
	return strings.TrimSpace(out), nil
}

func (c client) list(ctx context.Context) (sessions, error) {
	out, err := c.call(ctx, "session", "list", "--json")
	if _, failed := errors.AsType[*process.Failure](err); failed || errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w; %s", err, enableAdvice)
	}
	if err != nil {
		return nil, err
	}
	var all sessions
	if err := json.Unmarshal([]byte(out), &all); err != nil {
		return nil, fmt.Errorf("%s printed no list of sessions (%w): %s", c.program, err, installAdvice)
	}
	return all, nil
}

// callOnSession makes a call that concerns one session, and returns errNoSession if
// it is gone. Not every command says so, hence the look at the list.
func (c client) callOnSession(ctx context.Context, id string, args ...string) (string, error) {
	if !isSessionID(id) {
		return "", errNoSession
	}
	out, err := c.call(ctx, append([]string{"session"}, args...)...)
	failure, failed := errors.AsType[*process.Failure](err)
	if failed && (failure.Code == 3 || c.isGone(ctx, id)) {
		return "", errNoSession
	}
	return out, err
}

// isGone is false if iTerm2 cannot be asked.
func (c client) isGone(ctx context.Context, id string) bool {
	all, err := c.list(ctx)
	_, found := all.find(id)
	return err == nil && !found
}

func (c client) split(ctx context.Context, id string, d layout.Direction) (string, error) {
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

// newTab returns the ID of the new tab's session.
func (c client) newTab(ctx context.Context, window string) (string, error) {
	out, err := c.call(ctx, "tab", "new", "-w", window)
	if err != nil {
		return "", err
	}
	all, err := c.list(ctx)
	if err != nil {
		return "", err
	}
	_, tab, _ := strings.Cut(out, "Created new tab: ")
	if in := all.where(func(s session) bool { return s.Tab == tab }); tab != "" && len(in) == 1 {
		return in[0].ID, nil
	}
	return "", fmt.Errorf("it2 tab new made no session: %q", out)
}

// typeLine types text, and Return.
func (c client) typeLine(ctx context.Context, id, text string) error {
	_, err := c.callOnSession(ctx, id, "run", "-s", id, "--", text)
	return err
}

func (c client) focus(ctx context.Context, id string) error {
	_, err := c.callOnSession(ctx, id, "focus", id)
	return err
}

func (c client) close(ctx context.Context, id string) error {
	_, err := c.callOnSession(ctx, id, "close", "-f", "-s", id)
	return err
}

func (c client) setName(ctx context.Context, id, name string) error {
	_, err := c.callOnSession(ctx, id, "set-name", "-s", id, "--", name)
	return err
}

func (c client) setVar(ctx context.Context, id, name, value string) error {
	_, err := c.callOnSession(ctx, id, "set-var", "-s", id, name, value)
	return err
}

// getVar returns a value that needs no escaping in JSON, which is how the
// bundled it2 prints it. For an unset variable it returns a remark instead.
func (c client) getVar(ctx context.Context, id, name string) (string, error) {
	out, err := c.callOnSession(ctx, id, "get-var", "-s", id, name)
	return strings.Trim(out, `"`), err
}
