package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"ciurma/internal/agentflags"
	"ciurma/internal/environ"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/flags"
)

// parentSessionVariables are the variables of a Claude Code that ciurma itself may have been started from.
var parentSessionVariables = []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", socketVariable, tokenVariable}

// A launch builds one command line, and the files that it names.
type launch struct {
	agent.Spec
	argv []string
	err  error
}

func (l *launch) flag(name string, values ...string) {
	if len(values) > 0 && values[0] != "" {
		l.argv = append(append(l.argv, name), values...)
	}
}

// file passes content by a private file, since it may be long or hold secrets.
func (l *launch) file(flag, name string, content []byte) {
	l.flag(flag, l.write(name, content))
}

func (l *launch) write(name string, content []byte) (path string) {
	path = filepath.Join(l.Scratch, name)
	l.err = errors.Join(l.err, os.WriteFile(path, content, 0o600))
	return path
}

func (l *launch) encode(v any) []byte {
	data, err := json.Marshal(v)
	l.err = errors.Join(l.err, err)
	return data
}

func (s *session) prepare() (agent.Command, error) {
	spec, _ := holdRoleToFlags(s.spec) // Check has made the remarks
	if spec.Policy.HooksOff {
		// No hook brings the recap, or tells when one is due.
		spec.Briefing += "\n\n" + s.host.Whereabouts()
	}
	l := &launch{Spec: spec, argv: []string{s.spec.Program}}
	o := l.Member.Options
	args := flags.Args(o.Args)
	s.chooseConversation(l, &args)
	l.flag("--model", o.Model)
	l.flag("--effort", o.Effort)
	l.flag("--permission-mode", string(o.Mode))
	l.flag("--add-dir", o.AddDirs...)
	l.flag("--allowedTools", o.Allowed...)
	if o.Sources != nil {
		l.argv = append(l.argv, "--setting-sources", strings.Join(o.Sources, ","))
	}
	l.Member.Options.Settings = settingsFlag(o)
	l.limitTools()
	l.addSystemPrompt(&args)
	l.addMCPServers(&args)
	l.addProbes()
	settings, err := mergedSettings(l.Spec)
	l.file("--settings", "settings.json", settings) // last, since it ends the list of any flag before it
	l.argv = append(l.argv, args...)
	if l.Prompt != "" {
		// A single word could be taken for a subcommand, even after --.
		if !strings.ContainsAny(l.Prompt, " \n") {
			l.Prompt += " "
		}
		l.argv = append(l.argv, "--", l.Prompt)
	}
	return agent.Command{Argv: l.argv, Env: environ.Without(l.Env, parentSessionVariables...)}, errors.Join(l.err, err)
}

// An mcpConfig is a value of --mcp-config.
type mcpConfig struct {
	Servers object `json:"mcpServers"`
}

func (l *launch) addMCPServers(args *flags.Args) {
	if l.Policy.NoMCPFlag {
		return
	}
	type server struct {
		Command    string   `json:"command"`
		Args       []string `json:"args"`
		AlwaysLoad bool     `json:"alwaysLoad"`
	}
	config := mcpConfig{object{}}
	maps.Copy(config.Servers, l.Role.MCPServers)
	if !l.Policy.ToolsOff {
		config.Servers["team"] = l.encode(server{Command: l.Policy.Ciurma(l.Ciurma), Args: []string{"mcp"}, AlwaysLoad: true})
	}
	l.file("--mcp-config", "mcp.json", l.encode(config))
	l.argv = append(l.argv, l.privateConfigs(args.List("--mcp-config"))...)
}

// privateConfigs returns the user's values of --mcp-config, with JSON moved to files.
func (l *launch) privateConfigs(values []string) []string {
	for i, value := range values {
		var config mcpConfig
		if json.Unmarshal([]byte(value), &config) == nil && config.Servers["team"] != nil {
			l.err = errors.Join(l.err, errors.New(`--mcp-config has a server named "team", which is the name of the team tools: rename it`))
		}
		if agentflags.IsJSON(value) {
			values[i] = l.write(fmt.Sprintf("mcp-%d.json", i+1), []byte(value))
		}
	}
	return values
}
