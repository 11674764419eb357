package runner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheTitleGoesBetweenTheAgentsSequencesAndReplacesItsOwn(t *testing.T) {
	var pane strings.Builder
	title := borrowTitle(&pane, "ada")
	agent := title.newFilter()
	image := "\x1b]1337;File=" + strings.Repeat("A", 100<<10)

	fmt.Fprint(agent, "one\x1b]0;mine\a\x1b[3")
	title.set("idle")
	fmt.Fprint(agent, "1m", image)
	title.set(`\(job)`)
	fmt.Fprint(agent, "\a")
	title.giveBack()

	assert.Equal(t, saveTitle+"\x1b]0;ada\aone\x1b]0;idle\a\x1b[31mIMAGE\a\x1b]0;\\ (job)\a"+restoreTitle,
		strings.Replace(pane.String(), image, "IMAGE", 1))
}

func TestATitleCannotEndItsSequence(t *testing.T) {
	var pane strings.Builder
	title := borrowTitle(&pane, "ada")
	pane.Reset()
	title.set("a\a\x1b[2J\u009cb")
	assert.Regexp(t, `^\x1b\]0;[^\a\x1b\x{9c}]+\a$`, pane.String())
}
