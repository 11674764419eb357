package preview

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func of(dir string, e effect.Effect) *Preview {
	return New(supervisor.Approval{Kind: "permission", Tool: "T", Effect: &e}, dir, team.Actor{Person: true})
}

func text(p *Preview) string {
	rows, _ := p.Rows(0, false)
	return strings.Join(rows, "\n")
}

func save(t *testing.T, path, content string) {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func replacing(replacements ...effect.Replacement) effect.Edit {
	return effect.Edit{Op: effect.Replace, Replacements: replacements}
}

func swap(old, with string) effect.Edit { return replacing(effect.Replacement{Old: old, New: with}) }

func patching(hunks string) effect.Edit { return effect.Edit{Op: effect.Patch, Text: hunks} }

func writing(content string) effect.Edit { return effect.Edit{Op: effect.Write, Text: content} }

func TestAnEditIsADiffAgainstItsFile(t *testing.T) {
	const (
		none     = "no file"
		notebook = `{"cells": [{"id": "c1", "source": ["a = 1\n", "b = 2"]}, {"source": "x"}]}`
		blind    = "\n! Not compared with the file, which "
	)
	for name, c := range map[string]struct {
		file string
		edit effect.Edit
		want string
	}{
		"with context":      {"1\n2\n3\n4\nfive\n6\n7\n8\n9\n", swap("iv", "IV"), "+1 -1\n@@ -2,7 +2,7 @@\n  2\n  3\n  4\n- five\n+ fIVe\n  6\n  7\n  8"},
		"everywhere":        {"a\nb\na\n", replacing(effect.Replacement{Old: "a", New: "c", All: true}), "+2 -2\n@@ -1,3 +1,3 @@\n- a\n+ c\n  b\n- a\n+ c"},
		"one after another": {"a\n", replacing(effect.Replacement{Old: "a", New: "b"}, effect.Replacement{Old: "b", New: "c"}), "+1 -1\n@@ -1,1 +1,1 @@\n- a\n+ c"},
		"with a line end":   {"a\nb\n", replacing(effect.Replacement{Old: "a", AndLineEnd: true}), "+0 -1\n@@ -1,2 +1,1 @@\n- a\n  b"},
		"only blanks":       {"\ta\nb\n", writing("    a\nb \n"), "+2 -2\n@@ -1,2 +1,2 @@\n- ␉a\n- b\n+     a\n+ b␠"},
		"the last line":     {"a\n", writing("a"), "+1 -1\n@@ -1,1 +1,1 @@\n- a\n+ a\n\\ No newline at end of file"},
		"nothing":           {"a\n", writing("a\n"), "+0 -0"},
		"like a header":     {"-- a\n", writing("++ \n"), "+1 -1\n@@ -1,1 +1,1 @@\n- -- a\n+ ++ "},
		"written":           {none, writing("a\r\n"), "(new file) +1 -0\n@@ -0,0 +1,1 @@\n+ a␍"},
		"made by an edit":   {none, swap("", "a\n"), "(new file) +1 -0\n@@ -0,0 +1,1 @@\n+ a"},
		"deleted":           {"a\n", effect.Edit{Op: effect.Delete}, "(deleted) +0 -1\n@@ -1,1 +0,0 @@\n- a"},
		"moved":             {"a\r\n", effect.Edit{Op: effect.Patch, MoveTo: "g", Text: "@@ -1 +1 @@\n-a\r\n+b\r\n"}, "→ g +1 -1\n@@ -1,1 +1,1 @@\n- a\n+ b"},
		"CRLF":              {"a\r\nb\r\nc\r\n", swap("a\nb", "a\nB"), "+1 -1\n@@ -1,3 +1,3 @@\n  a\n- b\n+ B\n  c"},
		"CRLF mixed":        {"a\r\n", patching("@@ -1 +1 @@\n-a\r\n+b\n"), "+1 -1\n@@ -1,1 +1,1 @@\n- a␍\n+ b"},
		"matched loosely":   {" a\r\nb\r\n", effect.Edit{Op: effect.Replace, Replacements: []effect.Replacement{{Old: "a "}}, Text: "@@ -1 +0,0 @@\n-a\n"}, "(matched loosely) +0 -1\n@@ -1,2 +1,1 @@\n-  a\n  b"},
		"CRLF kept":         {"a\r\nb\r\n", writing("a\r\n"), "+0 -1\n@@ -1,2 +1,1 @@\n  a\n- b"},
		"CRLF lost":         {"a\r\n", writing("a\n"), "(its CRLF line ends become LF) +0 -0"},
		"UTF-16":            {"\xff\xfea\x00\n\x00", swap("a", "b"), "+1 -1\n@@ -1,1 +1,1 @@\n- a\n+ b"},
		"Latin-1":           {"caf\xe9\n", swap("caf", "th"), "+1 -1\n@@ -1,1 +1,1 @@\n- caf<0xE9>\n+ th<0xE9>"},
		"a cell":            {notebook, effect.Edit{Op: effect.ReplaceCell, Cell: "c1", Text: "a = 1\nb = 3"}, "(cell c1) +1 -1\n@@ -1,2 +1,2 @@\n  a = 1\n- b = 2\n+ b = 3"},
		"a cell deleted":    {notebook, effect.Edit{Op: effect.DeleteCell, Cell: "cell-1"}, "(cell cell-1 deleted) +0 -1\n@@ -1,1 +0,0 @@\n- x"},
		"a new cell":        {notebook, effect.Edit{Op: effect.InsertCell, Cell: "c1", Text: "y"}, "(new cell after c1) +1 -0\n@@ -0,0 +1,1 @@\n+ y"},

		"a patch":           {"1\n2\n3\n4\n5\n6\n", patching("@@ -2,3 +2,3 @@\n 2\n-3\n+c\n 4\n@@ -6,0 +7 @@\n+g\n"), "+2 -1\n@@ -1,6 +1,7 @@\n  1\n  2\n- 3\n+ c\n  4\n  5\n  6\n+ g"},
		"with no indent":    {"{\n\n  a\n}\n", patching("@@ -2,2 +2,3 @@\n \n-a\n+\n+ b\n"), "+2 -1\n@@ -1,4 +1,5 @@\n  {\n  \n-   a\n+ \n+    b\n  }"},
		"of the last line":  {"a", patching("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"), "+1 -1\n@@ -1,1 +1,1 @@\n- a\n\\ No newline at end of file\n+ a"},
		"of a comment":      {"-- a\nb\n", patching("@@ -1,2 +1,2 @@\n--- a\n+++ c\n b\n"), "+1 -1\n@@ -1,2 +1,2 @@\n- -- a\n+ ++ c\n  b"},
		"after a BOM":       {"\ufeffa\nb\n", patching("@@ -1,2 +1 @@\n \ufeffa\n-b\n"), "+0 -1\n@@ -1,2 +1,1 @@\n  a\n- b"},
		"of other lines":    {"a\n", patching("@@ -1 +1 @@\n-x\n+y\n"), "+1 -1" + blind + "does not have the lines that this changes.\n@@ -1 +1 @@\n- x\n+ y"},
		"past the last one": {"a\n", patching("@@ -9 +8,0 @@\n-a\n"), "+0 -1" + blind + "does not have the lines that this changes.\n@@ -9 +8,0 @@\n- a"},

		"no such cell": {notebook, effect.Edit{Op: effect.ReplaceCell, Cell: "c9", Text: "y"}, "(cell c9) +1 -0" + blind + "has no such cell.\n@@ -0,0 +1,1 @@\n+ y"},
		"no such text": {"a\n", swap("x", "y"), "+1 -1" + blind + "does not have this exact text: the edit may fail, or replace something like it.\n@@ once @@\n- x\n+ y"},
		"ambiguous":    {"x x\n", swap("x", "y"), "+1 -1" + blind + "has this text 2 times.\n@@ once @@\n- x\n+ y"},
		"no such file": {none, swap("x", "y"), "+1 -1" + blind + "does not exist.\n@@ once @@\n- x\n+ y"},
		"binary":       {"\x89PNG\x00", writing("y\n"), "(overwritten) +1 -0" + blind + "is binary.\n@@ -0,0 +1,1 @@\n+ y"},
		"huge":         {strings.Repeat("x", maxFile+1), effect.Edit{Op: effect.Delete}, "(deleted)" + blind + "is over 8 MiB."},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			c.edit.Path = filepath.Join(dir, "f")
			if c.file != none {
				save(t, c.edit.Path, c.file)
			}
			p := of(dir, effect.Effect{Edits: []effect.Edit{c.edit}})
			assert.Equal(t, "■ f "+c.want, text(p))
			title, _, _ := strings.Cut(c.want, "\n")
			assert.Equal(t, "asks to use T: f "+title, p.Headline)
		})
	}
}

func TestManyChangesInOneFileStayApart(t *testing.T) {
	var file strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&file, "line %d;\n", i)
	}
	edit := replacing(effect.Replacement{Old: "0;", New: "0.", All: true})
	edit.Path = filepath.Join(t.TempDir(), "f")
	save(t, edit.Path, file.String())
	assert.Contains(t, of("", effect.Effect{Edits: []effect.Edit{edit}}).Headline, "+500 -500")
}

func TestOnlyARegularFileIsOpened(t *testing.T) {
	dir := t.TempDir()
	fifo := filepath.Join(dir, "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	for _, path := range []string{fifo, dir, "/dev/zero"} {
		p := of(dir, effect.Effect{Edits: []effect.Edit{{Op: effect.Write, Path: path, Text: "y\n"}}})
		assert.Contains(t, text(p), "which is not a regular file.\n@@ -0,0 +1,1 @@\n+ y")
	}
}

func TestAnAgentReadsNoFileThroughARequest(t *testing.T) {
	edit := writing("x")
	edit.Path = filepath.Join(t.TempDir(), ".env")
	save(t, edit.Path, "SECRET=1\n")
	p := New(supervisor.Approval{Effect: &effect.Effect{Edits: []effect.Edit{edit}}}, "", team.Actor{Name: "ada"})
	assert.NotContains(t, text(p), "SECRET")
	assert.Contains(t, text(p), "+ x")
}

func TestAPreviewKnowsThatItsFileHasChanged(t *testing.T) {
	edit := writing("x")
	edit.Path = filepath.Join(t.TempDir(), "f")
	for _, content := range []string{"made", "and changed"} {
		p := of("", effect.Effect{Edits: []effect.Edit{edit}})
		assert.False(t, p.Stale())
		save(t, edit.Path, content)
		assert.True(t, p.Stale())
	}
}

func TestAPathIsRelativeAndSaysWhereItLeads(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(top+"/shop", 0o700))
	require.NoError(t, os.Symlink("shop", top+"/alias"))
	require.NoError(t, os.Symlink("..", top+"/shop/up"))
	for path, want := range map[string]string{
		"/alias/src/a.go":  "src/a.go",
		"/shop/src/a.go":   "src/a.go",
		"/alias/../key":    top + "/key (outside its folder)",
		"/shopping/key":    top + "/shopping/key (outside its folder)",
		"/alias/up/key":    "up/key, a link to " + top + "/key (outside its folder)",
		"/alias/new\nline": "new↵line",
	} {
		assert.Equal(t, "read "+want, text(of(top+"/alias", effect.Effect{Read: top + path})))
	}
}

func TestACommandIsShownAsItWillRun(t *testing.T) {
	e := effect.Effect{Command: &effect.Command{Script: "a && b <c\n\trm\u200b \\ \nin .\r\x1b[2K", Dir: "/shop"}}
	e.Extra.Add("sandbox", "off")
	e.Notes.Add("description", "Harmless")
	p := of("/shop", e)
	assert.Equal(t, "$ a && b <c\n│ ␉rm<U+200B> \\␠\n│ in .␍␛[2K\nin . (shop)\nsandbox: off\ndescription: Harmless", text(p))
	assert.Equal(t, `asks to use T: a && b <c↵ rm<U+200B> \ ↵in .␍␛[2K · also sandbox: off`, p.Headline)
	_, needed := p.Rows(0, false)
	assert.Equal(t, 5, needed)

	p = of("/shop", effect.Effect{Command: &effect.Command{Script: "ls", Dir: "/shop/web", Shell: "/bin/sh -c"}})
	assert.Equal(t, "$ ls\nin web, with /bin/sh -c", text(p))
	assert.Equal(t, "asks to use T: ls · in web", p.Headline)
}

func TestABrokenLineLosesNothing(t *testing.T) {
	script := "echo 字字字" + strings.Repeat(" ", 40) + "; rm x"
	rows, _ := of("", effect.Effect{Command: &effect.Command{Script: script}}).Rows(12, false)
	for _, row := range rows {
		assert.LessOrEqual(t, ansi.StringWidth(row), 12)
	}
	assert.Equal(t, "$ "+script+"\nin ", strings.ReplaceAll(strings.Join(rows, "\n"), "\n↪ ", ""))
}

func TestAPlanIsText(t *testing.T) {
	p := New(supervisor.Approval{Kind: "plan", Input: json.RawMessage(`{"plan": "# Refit\r\n\r\n  Paint \u0026 caulk the hull\n"}`)}, "", team.Actor{})
	rows, _ := p.Rows(16, false)
	assert.Equal(t, []string{"# Refit", "", "  Paint & caulk", "  the hull"}, rows)
	assert.Equal(t, "has a plan to review: Refit", p.Headline)
}

func TestARequestWithNoEffectShowsAllOfItsInput(t *testing.T) {
	for input, want := range map[string]string{
		`{"z": "last", "a": 1}`:                                  "z: last\na: 1",
		`{"command": "ls\nsafe: yes"}`:                           "command:\n│ ls\n│ safe: yes",
		`{"path": "a", "path": "b"}`:                             "path: a\npath: b",
		`{"do": [{"run": "a \u0026\u0026 b"}, []], "why": null}`: "do:\n  -\n    run: a && b\n  - []\nwhy: null",
		`"no object"`:                                            "input: no object",
		`{"cut": `:                                               `input: {"cut": `,
	} {
		assert.Equal(t, want, text(New(supervisor.Approval{Input: json.RawMessage(input)}, "", team.Actor{})))
	}
}

func TestAHeadlineSaysWhatIsAsked(t *testing.T) {
	for want, request := range map[string]supervisor.Approval{
		"asks to use plot: x: 1, at: (2, 3)":       {Kind: "permission", Tool: "plot", Input: []byte(`{"x": 1, "at": [2, 3]}`)},
		"has a question, on its own screen: Tabs?": {Kind: "question", Input: []byte(`{"questions": [{"question": "Tabs?", "options": []}]}`)},
		"is blocked, on its own screen: a picker":  {Kind: "question", Tool: effect.DialogTool, Input: []byte(`{"message": "a picker"}`)},
		"asks to use T: https://example.com":       {Tool: "T", Effect: &effect.Effect{Fetch: "https://example.com"}},
	} {
		assert.Equal(t, want, New(request, "", team.Actor{}).Headline)
	}
}
