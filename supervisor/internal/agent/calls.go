package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"ciurma/internal/plain"
)

// toolInput has the arguments that say most about a call, by the names that the
// agents' own tools, the team's and most MCP servers give them.
type toolInput struct {
	Command, Pattern, Query, URL string

	FilePath  string `json:"file_path"`
	CamelPath string `json:"filePath"`
	Notebook  string `json:"notebook_path"`
	Path      string

	To, Summary, Message, Text                   string
	Subject, Skill, Name, Title, Description, ID string
	Prompt, Reason                               string
	Questions                                    []struct{ Question string }
}

// Called describes a call by the argument that says most about it. The team's own tools,
// which Claude Code and Codex call mcp__team__NAME, go by their bare names.
func (s Spec) Called(id, tool string, input json.RawMessage) ToolCalled {
	var in toolInput
	_ = json.Unmarshal(input, &in) // an argument of another type says nothing, and the rest are read
	words := cmp.Or(in.Summary, in.Message, in.Text)
	if in.To != "" {
		words = "to " + in.To + plain.Labelled(": ", words)
	}
	if len(in.Questions) > 0 {
		words = in.Questions[0].Question
	}
	return ToolCalled{ID: id, Tool: strings.TrimPrefix(tool, "mcp__team__"), Detail: cmp.Or(
		in.Command, in.Pattern, in.Query, in.URL, s.Relative(cmp.Or(in.FilePath, in.CamelPath, in.Notebook, in.Path)),
		words, in.Subject, in.Skill, in.Name, in.Title, in.ID, in.Description, in.Prompt, in.Reason,
	)}
}

// Relative shortens a path that lies in the member's folder, and leaves any other as it is.
func (s Spec) Relative(path string) string {
	resolved, _ := filepath.EvalSymlinks(s.Member.Dir) // agents name their folder so
	for _, dir := range []string{s.Member.Dir, resolved} {
		if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}
