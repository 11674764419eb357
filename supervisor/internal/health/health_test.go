package health

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestWhatCountsAsTrouble(t *testing.T) {
	now := time.Now()
	calls := func(n int, detail string, outcome team.Outcome) []team.Call {
		return slices.Repeat([]team.Call{{Tool: "Bash", Detail: detail, Outcome: outcome, Began: now}}, n)
	}
	failed := func(n int) []team.Call { return calls(n, "make", team.CallFailed) }
	const failing = "one call failed 5 times running"
	for name, tc := range map[string]struct {
		Signs
		want string
	}{
		"silent for a while":    {Signs{SilentSince: now.Add(-time.Minute + 1), StallAfter: time.Minute}, ""},
		"silent for too long":   {Signs{SilentSince: now.Add(-time.Hour), StallAfter: time.Minute}, "no progress for over 1m"},
		"stalls are off":        {Signs{SilentSince: now.Add(-time.Hour)}, ""},
		"not at work":           {Signs{StallAfter: time.Minute}, ""},
		"four failures":         {Signs{Calls: failed(4)}, ""},
		"five":                  {Signs{Calls: failed(5)}, failing},
		"a sixth try":           {Signs{Calls: slices.Concat(failed(5), calls(1, "make", team.CallRunning))}, failing},
		"a success":             {Signs{Calls: slices.Concat(failed(5), calls(1, "make", team.CallDone))}, ""},
		"a fix between tries":   {Signs{Calls: slices.Concat(failed(3), calls(1, "patch", team.CallDone), failed(3))}, ""},
		"different calls":       {Signs{Calls: slices.Concat(failed(4), calls(1, "ls", team.CallFailed))}, ""},
		"the user said no":      {Signs{Calls: calls(5, "make", team.CallRefused)}, ""},
		"in an earlier turn":    {Signs{Calls: failed(5), TurnBegan: now.Add(1)}, ""},
		"nearly full":           {Signs{Context: team.ContextUse{Used: 849, Limit: 1000}}, ""},
		"full":                  {Signs{Context: team.ContextUse{Used: 850, Limit: 1000}}, "context 85% full"},
		"with an unknown limit": {Signs{Context: team.ContextUse{Used: 1e9}}, ""},
	} {
		assert.Equal(t, tc.want, Assess(tc.Signs, nil, now).String(), name)
	}
}

func TestATroubleIsTheSameUntilItHasCleared(t *testing.T) {
	var troubles team.Troubles
	var dates []int64
	for second, used := range []int64{85, 99, 10, 90} {
		troubles = Assess(Signs{Context: team.ContextUse{Used: used, Limit: 100}}, troubles, time.Unix(int64(second), 0))
		for _, trouble := range troubles {
			dates = append(dates, trouble.Since.Unix())
		}
	}
	assert.Equal(t, []int64{0, 0, 3}, dates)
}
