package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ciurma/internal/environ"
)

const (
	inherit       = "inherit"
	modelVariable = "CLAUDE_CODE_SUBAGENT_MODEL"
	forceVariable = modelVariable + "_FORCE"
)

// ModelRequest is everything that has a say in a teammate's model.
type ModelRequest struct {
	// Spawn and Role are the models that the spawn and its role ask for. Each
	// may be empty or "inherit". Lead is the lead's current one.
	Spawn, Role, Lead string
	// Env is the lead's environment. The settings' own env goes on top.
	Env []string
	// Claude says that the teammate is Claude Code, and SameAgent that it is
	// the same kind of agent as the lead.
	Claude, SameAgent bool
}

// ChooseModel returns the model to start a teammate with, or "" for its CLI's
// default. If a model that was asked for is passed over, remark says why.
func (s Settings) ChooseModel(r ModelRequest) (model, remark string) {
	if !r.SameAgent {
		r.Lead = ""
	}
	choose := chooseForOther
	if r.Claude {
		choose = s.chooseForClaude
	}
	model, why := choose(r)
	if why == "" {
		return model, ""
	}
	return model, fmt.Sprintf("%s: using %s", why, cmp.Or(model, "the agent's default model"))
}

func chooseForOther(r ModelRequest) (model, why string) {
	for _, asked := range []string{r.Spawn, r.Role} {
		switch {
		case asked == "":
		case asked == inherit || asked == r.Lead:
			return r.Lead, why
		case isClaudeModel(asked):
			why = cmp.Or(why, fmt.Sprintf("%q is a model name for Claude Code", asked))
		default:
			return asked, why
		}
	}
	return r.Lead, why
}

func (s Settings) chooseForClaude(r ModelRequest) (model, why string) {
	variable := s.variable(r.Env, modelVariable)
	if variable == inherit {
		variable = ""
	}
	asked := cmp.Or(r.Spawn, r.Role)
	if force := s.variable(r.Env, forceVariable); force == "1" || force == "true" {
		if asked != "" && asked != cmp.Or(variable, inherit) {
			why = fmt.Sprintf("%s overrules %q", forceVariable, asked)
		}
		asked = ""
	}
	for _, candidate := range []string{asked, variable} {
		if candidate == "" {
			continue
		}
		if candidate == inherit || candidate == r.Lead {
			break
		}
		model, reason := s.checkModel(candidate)
		why = cmp.Or(why, reason)
		if model != "" {
			return model, why
		}
	}
	return r.Lead, why
}

// checkModel returns the model if Claude Code may use it. Otherwise it returns the
// reason, with a substitute if there is one.
func (s Settings) checkModel(model string) (usable, reason string) {
	switch {
	case s.AvailableModels == nil && isOtherVendors(model):
		return "", fmt.Sprintf("%q is not a model name for Claude Code", model)
	case s.AvailableModels == nil || allows(s.AvailableModels, model):
		return model, ""
	}
	return newestOfFamily(s.AvailableModels, model), fmt.Sprintf("%q is not in availableModels", model)
}

func (s Settings) variable(env []string, name string) string {
	if value, ok := s.Env[name]; ok {
		return value
	}
	return environ.Get(env, name)
}

func isOtherVendors(model string) bool {
	return slices.ContainsFunc([]string{"gpt-", "o1", "o3", "o4", "codex", "openai/", "gemini-"}, func(prefix string) bool {
		return strings.HasPrefix(baseName(model), prefix)
	})
}
