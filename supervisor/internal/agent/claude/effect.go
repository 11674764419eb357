package claude

import (
	"encoding/json"
	"strings"

	"ciurma/internal/effect"
)

// effect describes the call of a tool. An input that is not as expected is left whole.
func (call hookCall) effect() *effect.Effect {
	e, in := &effect.Effect{}, effect.Split(call.Input)
	var known bool
	switch call.Tool {
	case "Bash":
		e.Command = &effect.Command{Dir: call.Cwd}
		known = in.Take("command", &e.Command.Script)
		e.Notes = in.Cut("description", "timeout", "run_in_background")
		if unsandboxed := false; in.Take("dangerouslyDisableSandbox", &unsandboxed) && unsandboxed {
			in.Add("sandbox", "it runs outside the sandbox")
		}
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		var edit effect.Edit
		edit, known = takeEdit(call.Tool, &in)
		edit.Path = effect.Abs(call.Cwd, edit.Path)
		e.Edits, e.Notes = []effect.Edit{edit}, in.Cut("cell_type")
	case "Read":
		known = in.Take("file_path", &e.Read)
		e.Read, e.Notes = effect.Abs(call.Cwd, e.Read), in.Cut("offset", "limit", "pages")
	case "WebFetch":
		known = in.Take("url", &e.Fetch)
		e.Notes = in.Cut("prompt")
	case "ExitPlanMode":
		known = in.Take("plan", &e.Plan)
		e.Notes = in.Cut("planFilePath")
	}
	if !known {
		return &effect.Effect{Extra: effect.Split(call.Input)}
	}
	e.Extra = in
	return e
}

func takeEdit(tool string, in *effect.Fields) (e effect.Edit, ok bool) {
	switch tool {
	case "Write":
		e.Op, ok = effect.Write, in.Take("content", &e.Text)
	case "Edit":
		e.Op, e.Replacements = effect.Replace, make([]effect.Replacement, 1)
		e.Replacements[0], ok = takeReplacement(in)
	case "MultiEdit":
		e.Op = effect.Replace
		e.Replacements, ok = takeReplacements(in)
	case "NotebookEdit":
		return takeCellEdit(in)
	}
	ok = ok && in.Take("file_path", &e.Path)
	return e, ok
}

func takeReplacement(in *effect.Fields) (r effect.Replacement, ok bool) {
	in.Take("replace_all", &r.All)
	ok = in.Take("old_string", &r.Old) && in.Take("new_string", &r.New)
	r.AndLineEnd = r.New == "" && !strings.HasSuffix(r.Old, "\n")
	return r, ok
}

func takeReplacements(in *effect.Fields) (all []effect.Replacement, ok bool) {
	var edits []json.RawMessage
	in.Take("edits", &edits)
	for _, edit := range edits {
		fields := effect.Split(edit)
		r, ok := takeReplacement(&fields)
		if !ok || len(fields) > 0 {
			return nil, false
		}
		all = append(all, r)
	}
	return all, len(all) > 0
}

func takeCellEdit(in *effect.Fields) (e effect.Edit, ok bool) {
	mode := "replace"
	in.Take("edit_mode", &mode)
	in.Take("cell_id", &e.Cell)
	in.Take("new_source", &e.Text)
	e.Op, ok = map[string]effect.Op{"replace": effect.ReplaceCell, "insert": effect.InsertCell, "delete": effect.DeleteCell}[mode]
	ok = ok && in.Take("notebook_path", &e.Path)
	return e, ok
}
