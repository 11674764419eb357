package agent

import (
	"encoding/json"
	"regexp"
	"strings"

	"ciurma/internal/environ"
)

// An MCPServer is one of a role's MCP servers. Roles define them in Claude
// Code's format, which the other drivers translate.
type MCPServer struct {
	Type, Command, URL string
	Args               []string
	Env, Headers       map[string]string
}

// ParseMCPServer reads a definition, and fills in its variables from env.
func ParseMCPServer(definition json.RawMessage, env []string) (s MCPServer, err error) {
	if err := json.Unmarshal(definition, &s); err != nil {
		return s, err
	}
	s.Command, s.URL = expand(s.Command, env), expand(s.URL, env)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg, env)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = expand(value, env)
		}
	}
	return s, nil
}

// expand fills in ${NAME} and ${NAME:-default} as Claude Code 2.1.328 does. The
// default is for a variable that is unset, not for an empty one. All else may be
// meant for a shell and is left alone: $NAME, ${1}, ${NAME%/*}, and an unset ${NAME}.
func expand(text string, env []string) string {
	variable := regexp.MustCompile(`\$\{[A-Za-z_]\w*(:-[^}]*)?\}`)
	return variable.ReplaceAllStringFunc(text, func(use string) string {
		name, fallback, hasFallback := strings.Cut(use[len("${"):len(use)-len("}")], ":-")
		switch {
		case len(environ.Only(env, name)) > 0:
			return environ.Get(env, name)
		case hasFallback:
			return fallback
		}
		return use
	})
}
