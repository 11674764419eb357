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

// Advice returns a line, with its fix, for each tmux setting that gets in a
// team's way. It changes nothing. On a backend for the zero Place it asks the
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
	return advice
}
