//go:build !likemac

package proc_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/proc"
)

func TestAFamilyIsAtRestOnlyWhileItHasMembers(t *testing.T) {
	family, _ := startFamily(t, "echo $$; exec sleep 600")
	require.Eventually(t, family.AtRest, timeout, pause)

	family.End(0)

	assert.False(t, family.AtRest())
}

func TestADaemonStaysADescendantAndIsReaped(t *testing.T) {
	require.NoError(t, proc.AdoptOrphans(t.Context()))
	family, pids := startFamily(t, "setsid sleep 600 & echo $$ $!")
	parent, daemon := pids[0], pids[1]
	require.Eventually(t, func() bool { return !proc.Exists(parent) }, timeout, pause)

	assert.True(t, slices.Contains(proc.Family{Descendants: true}.PIDs(), daemon))

	require.Eventually(t, func() bool {
		family.End(0)
		_, err := os.Stat(fmt.Sprint("/proc/", daemon))
		return os.IsNotExist(err)
	}, timeout, 20*pause)
}
