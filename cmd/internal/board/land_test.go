package board

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
)

func TestLandingAsksFirstAndEndsInATable(t *testing.T) {
	r := newRig(t, member("ana", team.Idle))
	var asked []string
	r.land = func(_ team.Actor, _ context.Context, req team.LandRequest) (team.Landings, error) {
		asked = append(asked, req.Names...)
		_, err := fmt.Fprint(req.Output, strings.Repeat("ok\n", 100)+"FAIL cart\n")
		return team.Landings{{Name: "ana", Outcome: team.LandingFailed, Reason: strings.Repeat("long ", 20) + "end"}}, err
	}
	r.pressKeys("L", "L")
	assert.Empty(t, asked)
	r.pressKeys("L", "enter")
	assert.Regexp(t, `FAIL cart\n\nNAME +OUTCOME +DETAIL\nana +check failed +long.*\n +long.* end\n`, r.text())
	r.pressKeys("esc", "up", "L", "enter")
	assert.Equal(t, []string{team.All, "ana"}, asked)
}

func TestALandingGoesOnBehindTheBoardUntilItIsStopped(t *testing.T) {
	r := newRig(t)
	begun, ended := make(chan struct{}), make(chan landingEnded, 1)
	r.land = func(_ team.Actor, ctx context.Context, req team.LandRequest) (team.Landings, error) {
		_, _ = fmt.Fprintln(req.Output, "testing")
		close(begun)
		<-ctx.Done()
		ended <- landingEnded{err: context.Cause(ctx)}
		return nil, nil
	}
	r.startLanding(team.All, "all")
	<-begun
	r.send(redraw{})
	assert.Contains(t, r.text(), "testing")
	r.pressKeys("esc", "q")
	assert.False(t, r.closed)
	assert.Regexp(t, `(?s)A landing is running.*again to stop it`, r.text())
	r.pressKeys("down", "q")
	assert.False(t, r.closed, "the first key is forgotten after another")
	r.pressKeys("L", "x", "enter", "esc")
	r.send(<-ended)
	r.pressKeys("L")
	assert.Contains(t, r.text(), "Nothing landed: you stopped the landing")
}
