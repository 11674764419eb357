package team_test

import (
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

func TestTheActivityIsTheCurrentCallOrWhatCameLast(t *testing.T) {
	t.Parallel()
	var r team.Recent
	assert.Empty(t, r.Line())
	r.Say("I will\nlook.", time.Unix(1, 0))
	assert.Equal(t, "I will look.", r.Line())

	r.Begin(team.Call{ID: "slow", Tool: "Bash", Detail: "npm test", Began: time.Unix(2, 0)})
	before := r
	for i := range 50 {
		r.Begin(team.Call{ID: strconv.Itoa(i), Tool: "Read", Detail: strconv.Itoa(i), Began: time.Unix(3, 0)})
		r.End(strconv.Itoa(i), team.CallFailed, time.Unix(4, 0))
	}
	assert.Equal(t, "Bash: npm test", r.Line(), "quick calls do not push out a slow one")
	assert.Len(t, r.Calls, 8)

	r.End("", team.CallUnfinished, time.Unix(5, 0))
	r.Say(" \n", time.Unix(5, 0))
	assert.Equal(t, "Read: 49 (failed)", r.Line())
	assert.Equal(t, team.CallUnfinished, r.Calls[0].Outcome)
	assert.Equal(t, "Bash: npm test", before.Line(), "a copy stays as it was")

	r.Say("Done.", time.Unix(6, 0))
	assert.Equal(t, "Done.", r.Line())
}

func TestTheActivityIsOneShortSafeLine(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"a\x1b]0;title\a\r\n\t\u202e\u009bb", strings.Repeat("字", 1<<16), "e" + strings.Repeat("\u0301", 1<<16)} {
		var called, said team.Recent
		called.Begin(team.Call{Tool: text, Detail: text})
		said.Say(text, time.Now())
		for _, line := range []string{called.Line(), said.Line()} {
			require.NotEmpty(t, line)
			assert.True(t, utf8.ValidString(line))
			assert.Less(t, len(line), 3<<10)
			assert.NotRegexp(t, `[\x00-\x1f\x{9b}\x{202e}]`, line)
		}
		assert.Less(t, len(said.Answer), 5<<10)
	}
}

func TestAModeIsSpelledAsTheFlagTakesIt(t *testing.T) {
	t.Parallel()
	p := team.Presence{Member: team.Member{Kind: team.Model, Options: team.Options{Mode: team.ModePlan}}}
	assert.Equal(t, "plan", p.ModeName())
	p.Activity.Mode = team.ModeManual
	assert.Equal(t, "manual", p.ModeName())
	p.Kind = team.Command
	assert.Empty(t, p.ModeName())
}
