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

	mode    team.Mode // when it is not planning
	builder string    // the agent that works
	opening voice     // of the first prompt
	prompt  string    // the person's first words
	first   string    // the conversation
}

func prepare(ctx context.Context, spec agent.Spec) (*launch, error) {
	l := &launch{spec: spec, mode: workingMode(spec.FirstMode, spec.Member.Options.Mode)}
	w := readWishes(spec.Member.Options.Args)
	var refusal error
	err := survey(ctx, spec, func(ctx context.Context, api *client) (err error) {
		if l.setup, err = api.setup(ctx); err != nil {
			return err
		}
		if refusal = l.chooseVoice(w); refusal != nil {
			return nil
		}
		return l.chooseConversation(ctx, api, w)
	})
	if err != nil {
		return nil, unexpected(err)
	}
	if refusal != nil {
		return nil, refusal
	}
	if l.api, err = newClient(); err != nil {
		return nil, err
	}
	l.command, err = l.describe(w.rest)
	return l, err
}

// chooseVoice refuses what OpenCode would only complain of at the first prompt.
func (l *launch) chooseVoice(w wishes) error {
	o, names := l.spec.Member.Options, l.setup.selectable()
	if len(names) == 0 {
		return team.RefusedError("your OpenCode configuration leaves no primary agent: enable one")
	}
	name := cmp.Or(w.agent, names[0])
	if l.builder = name; name == planAgent {
		l.builder = buildAgent
	}
	switch {
	case o.Mode == team.ModePlan:
		name = planAgent
	case o.Mode != "":
		name = l.builder
	}
	if !slices.Contains(names, name) {
		return team.Refusef("OpenCode has no agent %q: it has %s", name, strings.Join(names, ", "))
	}
	p := l.setup.profile(name)
	asked := parseModel(o.Model)
	l.opening = voice{Agent: name, Model: cmp.Or(asked, p.Model, parseModel(l.setup.config.Model))}
	variant := cmp.Or(o.Effort, p.Variant)
	hasModel, hasVariant := l.setup.offers(l.opening.Model, variant)
	if asked != (model{}) && !hasModel {
		return team.Refusef("OpenCode has no model %s: 'opencode models' lists those that it has", asked)
	}
	if hasVariant || !hasModel {
		l.opening.Variant = variant
	}
	return nil
}

func (l *launch) chooseConversation(ctx context.Context, api *client, w wishes) (err error) {
	l.first = l.spec.Resume.ID
	if l.prompt = l.spec.Prompt; l.first == "" {
		l.first, l.prompt = w.session, strings.TrimSpace(w.prompt+"\n\n"+l.prompt)
	}
	if l.first == "" && w.latest {
		if l.first, err = api.latest(ctx, l.spec.Member.Dir); err != nil {
			return err
		}
	}
	if held, err := api.holds(ctx, l.first); err != nil || held {
		return err
	}
	if l.first != "" {
		diag.Fallback("a new conversation", "OpenCode no longer has "+l.first)
	}
	l.first, err = api.begin(ctx, l.spec.Member.Name)
	return err
}

func (l *launch) describe(words []string) (agent.Command, error) {
	config, err := l.configure()
	if err != nil {
		return agent.Command{}, err
	}
	content, err := json.Marshal(config)
	if err != nil {
		return agent.Command{}, fmt.Errorf("configure OpenCode: %w", err)
	}
	argv := slices.Concat([]string{l.spec.Program}, l.api.flags(), []string{"--session", l.first, "--agent", l.opening.Agent})
	if name := l.opening.Model.String(); name != "" {
		argv = append(argv, "--model", name)
	}
	if l.mode == team.ModeBypass {
		argv = append(argv, "--auto")
	}
	variables := append(l.api.variables(), configVariable+"="+string(content), ownVariable+"="+environ.Get(l.spec.Env, configVariable))
	return agent.Command{Argv: append(argv, words...), Env: environ.With(l.spec.Env, variables...)}, nil
}
