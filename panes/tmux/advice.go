package tmux

import (
	"context"
	"errors"
	"fmt"
	"strconv"
)

// A check is a setting that can spoil a team, and that is the user's to change.
type check struct {
	option string
	bad    func(value string) bool
	advice string
}

var checks = []check{
	{"extended-keys", isOff, "Shift+Enter does not reach agents (Ctrl+J does): add `set -s extended-keys on` to ~/.tmux.conf"},
	{"escape-time", isSlow, "Esc is slow to reach agents: add `set -s escape-time 10` to ~/.tmux.conf"},
	{"mouse", isOff, "a click does not enter a pane in your own sessions: add `set -g mouse on` to ~/.tmux.conf"},
	{"exit-unattached", isOn, "a team ends as soon as nobody is attached: remove `exit-unattached on` from ~/.tmux.conf"},
}

func isOff(value string) bool { return value == "off" || value == "0" }
func isOn(value string) bool  { return value == "on" || value == "1" }

func isSlow(milliseconds string) bool {
	n, _ := strconv.Atoi(milliseconds)
	return n > 100
}

// keychainRefused is a shell command that succeeds where macOS keeps a process
// from the login Keychain: 36 is "User interaction is not allowed". It reads no secret.
const keychainRefused = "security show-keychain-info >/dev/null 2>&1; test $? = 36"

const keychainAdvice = "this tmux server cannot use your login Keychain, as when it was started over ssh, so agents in its panes may not be logged in: " +
	"run `security unlock-keychain` in one of them, or start tmux anew from a terminal on the Mac's own screen"

// Advice returns a line, with its fix, for each thing about the server that gets
// in a team's way. It changes nothing. On a backend for the zero Place it asks the
// server that plain tmux reaches, and has no advice if none is running.
func (b *Backend) Advice(ctx context.Context) []string {
	var s script
	for _, c := range checks {
		s = append(s, show("#{"+c.option+"}"))
	}
	out, err := b.server.run(ctx, s)
	if err != nil && !errors.Is(err, errGone) {
		return []string{fmt.Sprintf("could not read the settings of tmux: %v", err)}
	}
	var advice []string
	for i, value := range answers(out) {
		if i < len(checks) && checks[i].bad(value) {
			advice = append(advice, checks[i].advice)
		}
	}
	if err == nil {
		advice = append(advice, b.adviseOnKeychain(ctx)...)
	}
	return advice
}

// adviseOnKeychain has the server itself try, since its panes get its rights and not the caller's.
func (b *Backend) adviseOnKeychain(ctx context.Context) []string {
	out, err := b.server.run(ctx, script{cmd("if-shell", keychainRefused, string(show("refused")))})
	switch {
	case err != nil && !errors.Is(err, errGone):
		return []string{fmt.Sprintf("could not ask whether tmux can use the login Keychain: %v", err)}
	case len(answers(out)) > 0:
		return []string{keychainAdvice}
	}
	return nil
}
