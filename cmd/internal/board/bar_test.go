package board

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestBar(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	assert.Equal(t, "█████×▒▒── 5/10 tasks done, 1 failed, 2 in progress", Bar(team.Progress{Total: 10, Completed: 5, Failed: 1, InProgress: 2}, 51))
	assert.Equal(t, "█████████─ 999/1000 tasks done", Bar(team.Progress{Total: 1000, Completed: 999}, 30))
	assert.Equal(t, "0/0 tasks done", Bar(team.Progress{}, 80))
}

func TestBarKeepsToItsWidth(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	for width := range 120 {
		assert.LessOrEqual(t, ansi.StringWidth(Bar(team.Progress{Total: 7, Completed: 3, InProgress: 2}, width)), width)
	}
}
