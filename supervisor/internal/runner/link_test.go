package runner

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/rundir"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

func TestARequestIsSentAgainToASupervisorThatStoodStill(t *testing.T) {
	dir, err := rundir.Open()
	require.NoError(t, err)
	defer dir.Close()
	go func() {
		if unread, err := dir.Listener.Accept(); err == nil {
			defer unread.Close()
			wire.Serve(dir.Listener, func(_ Call, conn *wire.Conn) { _ = conn.Send(agent.Decision{Allow: true}) })
		}
	}()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()

	moreThanASocketHolds := []byte(`"` + strings.Repeat("x", 8<<20) + `"`)
	decision, err := (&link{socket: dir.Socket()}).ask(ctx, agent.Request{Input: moreThanASocketHolds})
	require.NoError(t, err)
	assert.True(t, decision.Allow)
}
