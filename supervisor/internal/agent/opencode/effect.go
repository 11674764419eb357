package opencode

import (
	"encoding/json"
	"slices"
	"strings"

	"ciurma/internal/effect"
)

// effect describes a dialog, given the input of its tool and the member's folder.
// An input that is not as expected is left whole.
func (d dialog) effect(input json.RawMessage, dir string) *effect.Effect {
	permissions := []string{d.Permission}
	var extra effect.Fields
	if d.Permission == outside {
		permissions = []string{shell, editing}
		extra.Add("outside its folder", strings.Join(d.Patterns, "\n"))
	}
	for _, permission := range permissions {
		in := effect.Split(input)
		if e, known := d.takeEffect(permission, &in, dir); known {
			e.Extra = slices.Concat(extra, in)
			return &e
		}
	}
	return &effect.Effect{Extra: slices.Concat(extra, effect.Split(input))}
}

func (d dialog) takeEffect(permission string, in *effect.Fields, dir string) (e effect.Effect, known bool) {
	switch permission {
	case shell:
		var script, workdir string
		known = in.Take("command", &script)
		in.Take("workdir", &workdir)
		e.Command, e.Notes = &effect.Command{Script: script, Dir: effect.Abs(dir, workdir)}, in.Cut("description", "timeout")
	case editing:
		e.Edits = d.takeEdits(in, dir)
		known = e.Edits != nil
	case "read":
		known = in.Take("filePath", &e.Read)
		e.Read, e.Notes = effect.Abs(dir, e.Read), in.Cut("offset", "limit")
	case "webfetch":
		known = in.Take("url", &e.Fetch)
		e.Notes = in.Cut("format", "timeout")
	}
	return e, known
}

// takeEdits reads the input of write, edit or apply_patch, which share a permission.
// OpenCode's own diffs lack the indent that their lines share, so they are the second choice.
func (d dialog) takeEdits(in *effect.Fields, dir string) []effect.Edit {
	var edit effect.Edit
	var r effect.Replacement
	switch {
	case in.Cut("patchText") != nil:
		return d.patched()
	case !in.Take("filePath", &edit.Path):
		return nil
	case in.Take("content", &edit.Text):
		edit.Op = effect.Write
	case in.Take("oldString", &r.Old) && in.Take("newString", &r.New):
		in.Take("replaceAll", &r.All)
		var diff string
		_ = json.Unmarshal(d.Metadata.Diff, &diff) // there is none while it asks for another folder
		edit.Op, edit.Replacements, edit.Text = effect.Replace, []effect.Replacement{r}, hunks(diff)
	default:
		return nil
	}
	edit.Path = effect.Abs(dir, edit.Path)
	return []effect.Edit{edit}
}

// patched returns the edits of apply_patch, as OpenCode has worked them out.
func (d dialog) patched() (edits []effect.Edit) {
	var files []struct{ FilePath, MovePath, Type, Patch string }
	if json.Unmarshal(d.Metadata.Files, &files) != nil {
		return nil
	}
	for _, f := range files {
		edit := effect.Edit{Op: effect.Patch, Path: f.FilePath, MoveTo: f.MovePath, Text: hunks(f.Patch)}
		switch f.Type {
		case "add": // its diff is against nothing, even if there is such a file
			edit.Op, edit.Text = effect.Write, addedLines(edit.Text)
		case "delete":
			edit.Op, edit.Text = effect.Delete, ""
		}
		edits = append(edits, edit)
	}
	return edits
}

// editedPaths returns the files that a dialog asks to edit. For a patch, Filepath is only a caption.
func (d dialog) editedPaths() []string {
	var path string
	switch edits := d.patched(); {
	case d.Permission != editing:
	case edits != nil:
		return effect.Effect{Edits: edits}.Paths()
	case json.Unmarshal(d.Metadata.Filepath, &path) == nil:
		return []string{path}
	}
	return nil
}

// hunks returns a diff without its header.
func hunks(diff string) string {
	if _, rest, found := strings.Cut(diff, "\n@@ "); found {
		return "@@ " + rest
	}
	return ""
}

func addedLines(hunks string) string {
	var text strings.Builder
	for line := range strings.Lines(hunks) {
		if added, ok := strings.CutPrefix(line, "+"); ok {
			text.WriteString(added)
		}
	}
	return text.String()
}
