package roles

const readOnly = "You change nothing: create, edit and delete no file, and run only commands that read."

// builtIn stands in for the agent types that Claude Code has without any file.
func builtIn() []Role {
	editTools := []string{"Edit", "Write", "NotebookEdit"}
	return []Role{
		{
			Name:        "general-purpose",
			Description: "Researches and changes code, with every tool.",
		},
		{
			Name:            "Explore",
			Description:     "Finds things in the code and explains how it works. Changes nothing.",
			DisallowedTools: editTools,
			Prompt: "You answer questions about a codebase by searching and reading it. " + readOnly + "\n\n" +
				"Search broadly first, under several likely names, then read what matters. " +
				"Answer with file paths and line numbers, and say what you looked for and did not find.",
		},
		{
			Name:            "Plan",
			Description:     "Studies the code and designs a change. Changes nothing.",
			DisallowedTools: editTools,
			Prompt: "You design changes to a codebase for someone else to make. " + readOnly + "\n\n" +
				"Read the code that the change touches, and follow its conventions. " +
				"Answer with ordered steps, the files that each one changes, how to test it, and the risks and open questions.",
		},
	}
}
