package agenttest

import (
	"context"
	"net"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/wire"
)

// Helpers runs a driver's helpers in the test's own process, each connected to the session.
type Helpers struct {
	driver agent.Helper
	socket string
}

// NewHelpers has the session serve helpers until the test ends.
func NewHelpers(t *testing.T, driver agent.Helper, session agent.Session) Helpers {
	t.Helper()
	require.Implements(t, (*agent.Server)(nil), session)
	h := Helpers{driver: driver, socket: filepath.Join(Scratch(t), "runner")}
	listener, err := net.Listen("unix", h.socket)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	ctx := t.Context()
	go wire.Serve(listener, func(helper string, conn *wire.Conn) { session.(agent.Server).Serve(ctx, helper, conn) })
	return h
}

// Run runs one helper, and returns its exit code. It sets call.Runner, which hangs up when ctx ends.
func (h Helpers) Run(ctx context.Context, call agent.HelperCall) (code int, err error) {
	if call.Runner, err = wire.Dial(h.socket, call.Name); err != nil {
		return 0, err
	}
	defer call.Runner.Close()
	defer context.AfterFunc(ctx, call.Runner.Close)()
	return h.driver.Help(ctx, call)
}
