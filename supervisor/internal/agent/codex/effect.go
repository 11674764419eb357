package codex

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"ciurma/internal/effect"
	"ciurma/supervisor/internal/shell"
)

// effectOf describes a request by its tool and input. Dir is the member's folder.
func effectOf(tool string, input json.RawMessage, dir string) *effect.Effect {
	e, in := &effect.Effect{}, effect.Split(input)
	var known bool
	switch tool {
	case "shell":
		var line, cwd string
		known = in.Take("command", &line)
		in.Take("cwd", &cwd)
		e.Command = commandOf(line, effect.Abs(dir, cwd))
	case "apply_patch":
		var changes []change
		in.Take("changes", &changes)
		e.Edits, known = editsOf(changes, dir)
	}
	if !known {
		return &effect.Effect{Extra: effect.Split(input)}
	}
	e.Notes = in.Cut("description")
	e.Extra = in
	return e
}

// commandOf takes the script out of a line such as /bin/bash -lc 'npm test'.
// The model may name any program as its shell, so the line stays whole unless that is one of the system's.
func commandOf(line, dir string) *effect.Command {
	commands, err := shell.Split(line)
	if err != nil || len(commands) != 1 || !runsScript(commands[0]) {
		return &effect.Command{Script: line, Dir: dir}
	}
	words := commands[0]
	return &effect.Command{Script: words[2], Dir: dir, Shell: words[0] + " " + words[1]}
}

func runsScript(words []string) bool {
	return len(words) == 3 && isSystemShell(words[0]) && (words[1] == "-lc" || words[1] == "-c")
}

func isSystemShell(program string) bool {
	dir, name := path.Split(program)
	return slices.Contains([]string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, dir) &&
		slices.Contains([]string{"bash", "zsh", "sh"}, name)
}

// editsOf reads a patch. The diff of a file that is added or deleted is its bare content.
func editsOf(changes []change, dir string) (edits []effect.Edit, known bool) {
	for _, c := range changes {
		edit := effect.Edit{Path: effect.Abs(dir, c.Path)}
		switch c.Kind.Type {
		case "add":
			edit.Op, edit.Text = effect.Write, c.Diff
		case "update":
			edit.Op, edit.Text = effect.Patch, strings.TrimSuffix(c.Diff, "\n\nMoved to: "+c.Kind.MovePath)
		case "delete":
			edit.Op = effect.Delete
		default:
			return nil, false
		}
		if c.Kind.MovePath != "" {
			edit.MoveTo = effect.Abs(dir, c.Kind.MovePath)
		}
		edits = append(edits, edit)
	}
	return edits, len(edits) > 0
}
