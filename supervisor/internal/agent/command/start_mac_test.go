//go:build darwin || likemac

package command

import (
	"context"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Mac does not show whether a program works or waits, so any child stands for one that works.
func TestACommandThatWorksBrieflyAndFailsIsNeverUp(t *testing.T) {
	child := exec.Command("sleep", "600")
	require.NoError(t, child.Start())
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()

	synctest.Test(t, func(t *testing.T) {
		run, fail := context.WithTimeout(t.Context(), 700*time.Millisecond)
		defer fail()
		assert.False(t, awaitStarted(run))
		assert.True(t, awaitStarted(t.Context()), "one that lasts")
	})
}
