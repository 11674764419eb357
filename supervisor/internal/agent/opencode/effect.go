package opencode

import (
	"encoding/json"
	"strings"

	"ciurma/internal/effect"
)

// effect describes a dialog, given the input of its tool and the member's folder.
func (d dialog) effect(input json.RawMessage, dir string) *effect.Effect {
	e, in := &effect.Effect{}, effect.Split(input)
	var known bool
	switch d.Permission {
	case "bash":
		var script, workdir string
		known = in.Take("command", &script)
		in.Take("workdir", &workdir)
		e.Command, e.Notes = &effect.Command{Script: script, Dir: effect.Abs(dir, workdir)}, in.Cut("description", "timeout")
	case editing:
		e.Edits, known = d.takeEdits(&in, dir)
	case "read":
		known = in.Take("filePath", &e.Read)
		e.Read, e.Notes = effect.Abs(dir, e.Read), in.Cut("offset", "limit")
	case "webfetch":
		known = in.Take("url", &e.Fetch)
		e.Notes = in.Cut("format", "timeout")
	case "external_directory": // asked before the tool's own permission, which may not be asked at all
		var outside effect.Fields
		outside.Add("outside its folder", strings.Join(d.Patterns, "\n"))
		return &effect.Effect{Extra: append(outside, in...)}
	}
	if !known {
		return &effect.Effect{Extra: effect.Split(input)}
	}
	e.Extra = in
	return e
}

// takeEdits reads the input of write, edit or apply_patch, which share a permission.
func (d dialog) takeEdits(in *effect.Fields, dir string) (edits []effect.Edit, known bool) {
	var edit effect.Edit
	var r effect.Replacement
	switch {
	case !in.Take("filePath", &edit.Path):
		return nil, false
	case in.Take("content", &edit.Text):
		edit.Op = effect.Write
	case in.Take("oldString", &r.Old) && in.Take("newString", &r.New):
		in.Take("replaceAll", &r.All)
		edit.Op, edit.Replacements = effect.Replace, []effect.Replacement{r}
	default:
		return nil, false
	}
	edit.Path = effect.Abs(dir, edit.Path)
	return []effect.Edit{edit}, true
}
