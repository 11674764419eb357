package preview

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/effect"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

func TestALandingShowsItsCommitsAndWhatWouldRun(t *testing.T) {
	const commit = "0123456789abcdef"
	p := New(supervisor.Approval{Kind: string(effect.Landing), Tool: effect.LandTool, Effect: &effect.Effect{Land: []effect.Branch{
		{Member: "ana", Name: "ciurma/shop/ana", Commit: commit, Repo: "/shop", Onto: "main", Log: []string{"0123456 Add\x1b[2J"}, More: 2, Setup: "npm ci", Check: "npm test"},
		{Member: "bo", Name: "ciurma/shop/bo", Commit: commit, Repo: "/shop", Onto: "main", Log: []string{"0123456 Fix"}, Setup: "npm ci", Check: "npm test"},
		{Member: "cy", Name: "ciurma/shop/cy", Commit: commit, Repo: "/site", Onto: "next", Log: []string{"0123456 Say"}, Setup: "never run"},
	}}}, "/shop/web", team.Actor{})
	rows, needed := p.Rows(0, false)
	assert.Equal(t, "asks to land: ana (3 commits), bo (1 commit), cy (1 commit)", p.Headline)
	assert.Equal(t, `■ ciurma/shop/ana at 0123456789ab onto main
  0123456 Add␛[2J
  and 2 more
■ ciurma/shop/bo at 0123456789ab onto main
  0123456 Fix
the check runs this work's code as you:
$ npm ci
$ npm test
■ ciurma/shop/cy at 0123456789ab onto next, in /site
  0123456 Say
nothing is checked, since no checkCommand is set`, strings.Join(rows, "\n"))
	assert.Len(t, rows, needed)
}
