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

// Called describes a call by the argument that says most about it. It leaves
// out the start of a name such as mcp__SERVER__TOOL, and the server if that is the team's.
func (s Spec) Called(id, tool string, input json.RawMessage) ToolCalled {
	var in toolInput
	_ = json.Unmarshal(input, &in) // an argument of another type says nothing, and the rest are read
	words := cmp.Or(in.Summary, in.Message, in.Text)
	if in.To != "" {
		words = "to " + plain.Join(": ", in.To, words)
	}
	if len(in.Questions) > 0 {
		words = in.Questions[0].Question
	}
	tool = strings.TrimPrefix(strings.TrimPrefix(tool, "mcp__team__"), "mcp__")
	return ToolCalled{ID: id, Tool: tool, Detail: cmp.Or(
		in.Command, in.Pattern, in.Query, in.URL, s.Relative(cmp.Or(in.FilePath, in.CamelPath, in.Notebook, in.Path)),
		words, in.Subject, in.Skill, in.Name, in.Title, in.ID, in.Description, in.Prompt, in.Reason,
	)}
}

// Relative shortens a path that lies in the member's folder, and leaves any other as it is.
func (s Spec) Relative(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if rel, ok := within(s.Member.Dir, path); ok {
		return rel
	}
	resolved, _ := filepath.EvalSymlinks(s.Member.Dir) // agents name their folder so
	if rel, ok := within(resolved, path); ok {
		return rel
	}
	return path
}

func within(dir, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}
