package team

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProcessIsSparedUntilTheLastOfItsMergesIsDone(t *testing.T) {
	t.Parallel()
	shop := Team{Root: t.TempDir(), Name: "shop"}
	require.NoError(t, os.MkdirAll(shop.privatePath(), 0o700))
	first, second := shop.Spare(), shop.Spare()
	first()
	assert.Equal(t, []int{os.Getpid()}, shop.sparedProcesses())
	second()
	assert.Empty(t, shop.sparedProcesses())
}
