package opencode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"ciurma/internal/environ"
	"ciurma/internal/plain"
	"ciurma/internal/proc"
	"ciurma/internal/retry"
	"ciurma/supervisor/internal/agent"
)

// A setup is how the user has set OpenCode up, all layers merged.
type setup struct {
	profiles []profile // the default first
	config   struct {
		Model, Shell string
		MCP          map[string]struct{}
		Experimental struct {
			PrimaryTools []string `json:"primary_tools"`
		}
	}
	catalog struct {
		Providers []struct {
			ID     string
			Models map[string]knownModel
		}
	}
}

// A knownModel is one in the catalog. A limit that OpenCode does not know is 0.
type knownModel struct {
	Variants map[string]struct{}
	Limit    struct{ Context, Input int64 }
}

// withHeadless runs a headless OpenCode, set up as the user has it, for as long as
// use takes. Their rules can only be narrowed once they are known, and nothing
// but OpenCode knows what its many sources of configuration add up to.
func withHeadless(ctx context.Context, spec agent.Spec, use func(context.Context, *client) error) error {
	// Several that start at once all try to make or upgrade the one database, and those that lose exit.
	triesLeft := 5
	lost := func(err error) bool {
		triesLeft--
		return triesLeft > 0 && (strings.Contains(err.Error(), "Failed query") || strings.Contains(err.Error(), "database is locked"))
	}
	return retry.While(ctx, lost, func() error { return runHeadless(ctx, spec, use) })
}

func runHeadless(ctx context.Context, spec agent.Spec, use func(context.Context, *client) error) error {
	api, err := newClient()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args := append([]string{"serve"}, api.flags()...)
	if slices.Contains(spec.Member.Options.Args, "--pure") {
		args = append(args, "--pure")
	}
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, spec.Program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = spec.Member.Dir, environ.With(spec.Env, api.variables(spec.Env)...), &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	if err := proc.Start(cmd); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // its output says more than its status
		cancel()
	}()
	if err = api.awaitUp(ctx); err == nil {
		err = use(ctx, api)
	}
	cancel()
	<-exited
	if err != nil && output.Len() > 0 {
		return fmt.Errorf("%w; it said: %s", err, plain.Short(output.String(), 500))
	}
	return err
}

func (c *client) setup(ctx context.Context) (s setup, err error) {
	if err := c.get(ctx, "/config", &s.config); err != nil {
		return s, err
	}
	if err := errors.Join(c.get(ctx, "/agent", &s.profiles), c.get(ctx, "/config/providers", &s.catalog)); err != nil {
		return s, err
	}
	if len(s.profiles) == 0 || len(s.profiles[0].Permission) == 0 {
		return s, errors.New("it does not list its agents' permissions")
	}
	return s, nil
}

// profile returns the agent of that name, or a zero one.
func (s setup) profile(name string) profile {
	for _, p := range s.profiles {
		if p.Name == name {
			return p
		}
	}
	return profile{}
}

// selectable returns the names of the agents in the order in which Tab goes through them.
func (s setup) selectable() (names []string) {
	for _, p := range s.profiles {
		if p.selectable() {
			names = append(names, p.Name)
		}
	}
	return names
}

// findModel returns a model if the user can use it.
func (s setup) findModel(m model) (knownModel, bool) {
	for _, p := range s.catalog.Providers {
		if known, found := p.Models[m.ID]; found && p.ID == m.Provider {
			return known, true
		}
	}
	return knownModel{}, false
}
