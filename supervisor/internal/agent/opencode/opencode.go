// Package opencode hosts an unmodified OpenCode.
//
// Its ordinary screen runs with its HTTP API open on loopback, behind a random
// password. Messages, interrupts and answers to its dialogs go in there, and
// its state comes from the event stream. It is set up through its environment
// alone, by a layer of configuration that only ever narrows the user's own.
package opencode

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

const (
	testedVersion = "1.19.5"

	// A start that takes slowStart shows as blocked, and after apiTimeout it
	// fails. So does any one request.
	slowStart  = 40 * time.Second
	apiTimeout = 3 * time.Minute
)

// Driver is the agent "opencode".
type Driver struct{}

// Traits implements agent.Driver.
func (Driver) Traits() agent.Traits {
	return agent.Traits{
		Name: "opencode", Kind: team.Model, Program: "opencode", Project: projectFiles, UserConfig: userFiles,
		Install: "npm install -g opencode-ai", Tested: agent.Releases{Oldest: "1.18.33", Newest: testedVersion},
	}
}

// Check implements agent.Driver.
func (Driver) Check(spec agent.Spec) (remarks []string, err error) {
	limits, err := roleLimits(spec.Role)
	if err != nil {
		return nil, err
	}
	if limits.leftOut != nil {
		remarks = append(remarks, "OpenCode can only take or leave these tools as a whole, so it does not get "+strings.Join(limits.leftOut, ", "))
	}
	if _, err := roleServers(spec.Role, spec.Env); err != nil {
		return nil, err
	}
	if _, err := userConfig(spec.Env); err != nil {
		return nil, err
	}
	o := spec.Member.Options
	if o.Model != "" && parseModel(o.Model) == (model{}) {
		remarks = append(remarks, fmt.Sprintf("OpenCode names a model provider/model, so it uses its default in place of %q", o.Model))
	}
	if o.Mode == team.ModeAuto {
		remarks = append(remarks, "OpenCode has no auto mode, so it runs in acceptEdits")
	}
	if o.Tools != nil || len(o.Disallowed) > 0 || len(spec.Policy.Deny) > 0 {
		remarks = append(remarks, "OpenCode obeys its own permission rules, not Claude Code's")
	}
	return remarks, nil
}

// Start implements agent.Driver.
func (Driver) Start(ctx context.Context, spec agent.Spec, host agent.Host) (agent.Session, error) {
	starting, cancel := context.WithTimeout(ctx, apiTimeout)
	stopWatching := watchStart(host)
	l, err := prepare(starting, spec)
	if err != nil {
		cancel()
		stopWatching()
		return nil, err
	}
	s := newSession(ctx, l, host)
	go func() {
		defer cancel()
		err := s.connect(starting)
		stopWatching()
		if err == nil {
			err = s.open()
		}
		if err != nil {
			s.fail(err)
		}
	}()
	return s, nil
}

// watchStart reports a slow start. It reports nothing once stop has returned.
func watchStart(host agent.Host) (stop func()) {
	var first sync.Once
	timer := time.AfterFunc(slowStart, func() {
		first.Do(func() {
			host.Report(agent.State{State: team.Blocked, Reason: "OpenCode is slow to start: see its pane", Late: true})
		})
	})
	return func() { first.Do(func() { timer.Stop() }) }
}

// unexpected explains an error that a different version of OpenCode would cause.
func unexpected(err error) error {
	return fmt.Errorf("OpenCode did not work as expected: %w (check that 'opencode' starts by itself here; ciurma is tested with version %s)", err, testedVersion)
}
