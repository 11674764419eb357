package tmux

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/panes"
)

// The last pane of a team that is ending can go just as a resume joins its session.
func TestALeadWhoseSessionHasJustEndedAsksForANewOne(t *testing.T) {
	b := At(nil, panes.Place{Backend: backendName, Team: "crew", Tag: "crew"})
	_, _, err := b.plan(nil, b.leadLaunch([]string{"true"}))
	require.ErrorIs(t, err, errNoSession)
}
