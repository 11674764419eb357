package team

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/diag"
	"ciurma/internal/outputlog"
	"ciurma/internal/statefile"
)

// The user's prompts and each member's last answer are kept whole. They have files of
// their own, since the records that hold their beginnings are read and written all the time.

const (
	answerName  = "answer"
	maxAnswer   = 4 << 20
	promptsKept = 20 // the first, and the latest of the others
)

func (t Team) promptsFile() string { return t.memberFile(Lead, "prompts.json") }

// Prompts returns the user's first prompt to the lead, and those that resumes have
// added. It is empty if none was kept whole.
func (t Team) Prompts() (prompts []string) {
	diag.Ignore("read the prompts", ignoreMissing(statefile.ReadJSON(t.promptsFile(), maxFile, &prompts)))
	return prompts
}

// SaveFirstPrompt keeps a prompt, unless one has been kept before.
func (t Team) SaveFirstPrompt(prompt string) {
	if prompt != "" && !exists(t.promptsFile()) {
		t.AddPrompt(prompt)
	}
}

// AddPrompt keeps a prompt after the others.
func (t Team) AddPrompt(prompt string) {
	prompts := append(t.Prompts(), prompt)
	if len(prompts) > promptsKept {
		prompts = slices.Delete(prompts, 1, 2)
	}
	diag.Ignore("keep the prompt", statefile.WriteJSON(t.promptsFile(), prompts))
}

// SaveAnswer keeps the final answer of a member's turn in place of the last, unless it is blank.
func (t Team) SaveAnswer(name, answer string) {
	if answer = strings.TrimSpace(answer); answer == "" {
		return
	}
	path := t.memberFile(name, answerName)
	if err := statefile.Publish(path, []byte(clip(answer, maxAnswer))); err != nil {
		diag.Ignore("keep an answer", cmp.Or(ignoreMissing(os.Remove(path)), err)) // the old one must not pass for it
	}
}

// Answer returns what SaveAnswer kept, or nothing. A program has no turns, so its
// output stands in: the end of a teammate's, and all of a lead script's in this run of the team.
func (t Team) Answer(m Member) string { return t.answerIn(t.memberDir(m.Name), m) }

func (t Team) answerIn(memberDir string, m Member) string {
	output := filepath.Join(memberDir, outputName)
	switch {
	case m.Kind == Model || m.Kind == Worker:
		answer, err := statefile.ReadRaw(filepath.Join(memberDir, answerName), maxAnswer)
		diag.Ignore("read an answer", ignoreMissing(err))
		return string(answer)
	case !m.IsScript():
		return ""
	case m.Name == Lead:
		meta, _ := t.Meta() // without it, earlier runs count too
		return outputlog.Since(output, meta.StartedAt)
	}
	return outputlog.Tail(output)
}
