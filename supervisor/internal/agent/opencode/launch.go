package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// A launch is everything that is decided before OpenCode's screen opens.
type launch struct {
	spec    agent.Spec
	setup   setup
	api     *client
	command agent.Command

	mode              team.Mode // the member's mode while it is not planning
	workAgent         string    // OpenCode's agent while it is not planning
	firstSelection    selection // for the first prompt
	prompt            string    // the user's first prompt
	firstConversation string    // the id of the one that the screen opens with
	fresh             bool      // true if that one was made for this run
}

func prepare(ctx context.Context, spec agent.Spec) (*launch, error) {
	l := &launch{spec: spec, mode: workingMode(spec.FirstMode, spec.Member.Options.Mode)}
	given := takeSessionFlags(spec.Member.Options.Args)
	err := withHeadless(ctx, spec, func(ctx context.Context, api *client) (err error) {
		if l.setup, err = api.setup(ctx); err != nil {
			return err
		}
		if err := l.selectAgentAndModel(given); err != nil {
			return err
		}
		return l.chooseConversation(ctx, api, given)
	})
	if team.IsRefused(err) {
		return nil, err
	} else if err != nil {
		return nil, unexpected(err)
	}
	if l.api, err = newClient(); err != nil {
		return nil, err
	}
	l.command, err = l.buildCommand(given.rest)
	return l, err
}

// selectAgentAndModel refuses what OpenCode would only complain of at the first prompt.
func (l *launch) selectAgentAndModel(given sessionFlags) error {
	o, names := l.spec.Member.Options, l.setup.selectable()
	if len(names) == 0 {
		return team.RefusedError("your OpenCode configuration leaves no primary agent: enable one")
	}
	name := cmp.Or(given.agent, names[0])
	l.workAgent = name
	if name == planAgent {
		l.workAgent = buildAgent
	}
	switch {
	case o.Mode == team.ModePlan:
		name = planAgent
	case o.Mode != "":
		name = l.workAgent
	}
	if !slices.Contains(names, name) {
		return team.Refusef("OpenCode has no agent %q: it has %s", name, strings.Join(names, ", "))
	}
	p := l.setup.profile(name)
	asked := parseModel(o.Model)
	l.firstSelection = selection{Agent: name, Model: cmp.Or(asked, p.Model, parseModel(l.setup.config.Model))}
	variant := cmp.Or(o.Effort, p.Variant)
	known, hasModel := l.setup.findModel(l.firstSelection.Model)
	if asked != (model{}) && !hasModel {
		return team.Refusef("OpenCode has no model %s: 'opencode models' lists those that it has", asked)
	}
	if _, hasVariant := known.Variants[variant]; hasVariant || !hasModel {
		l.firstSelection.Variant = variant
	}
	return nil
}

func (l *launch) chooseConversation(ctx context.Context, api *client, given sessionFlags) (err error) {
	l.firstConversation = l.spec.Resume.ID
	l.prompt = l.spec.Prompt
	if l.firstConversation == "" {
		l.firstConversation, l.prompt = given.session, strings.TrimSpace(given.prompt+"\n\n"+l.prompt)
	}
	if l.spec.Resume.ID == "" && given.session != "" {
		return api.checkConversation(ctx, given.session, l.spec.Member.Dir)
	}
	if l.firstConversation == "" && given.latest {
		if l.firstConversation, err = api.latestConversation(ctx, l.spec.Member.Dir); err != nil {
			return err
		}
	}
	if held, err := api.hasConversation(ctx, l.firstConversation); err != nil || held {
		return err
	}
	if l.firstConversation != "" {
		diag.Fallback("a new conversation", "OpenCode no longer has "+l.firstConversation)
	}
	l.fresh = true
	l.firstConversation, err = api.createConversation(ctx, l.spec.Member.Name)
	if err == nil && l.spec.IsTeammate() {
		api.archive(ctx, l.firstConversation)
	}
	return err
}

func (l *launch) buildCommand(args []string) (agent.Command, error) {
	config, err := l.configure()
	if err != nil {
		return agent.Command{}, err
	}
	content, err := json.Marshal(config)
	if err != nil {
		return agent.Command{}, fmt.Errorf("configure OpenCode: %w", err)
	}
	argv := slices.Concat([]string{l.spec.Program}, l.api.flags(), []string{"--session", l.firstConversation, "--agent", l.firstSelection.Agent})
	if name := l.firstSelection.Model.String(); name != "" {
		argv = append(argv, "--model", name)
	}
	if l.mode == team.ModeBypass {
		argv = append(argv, "--auto")
	}
	variables := append(l.api.variables(l.spec.Env), configVariable+"="+string(content), userConfigVariable+"="+environ.Get(l.spec.Env, configVariable))
	return agent.Command{Argv: append(argv, args...), Env: environ.With(l.spec.Env, variables...)}, nil
}
