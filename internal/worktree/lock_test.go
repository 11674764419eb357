package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/platform"
)

func TestAWaitForGitsLockEndsWithItsContextAndNamesTheHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held := flock.New(path)
	require.NoError(t, held.Lock())
	defer held.Close()
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)

	err := awaitLock(ctx, flock.New(path))

	require.ErrorIs(t, err, cause)
	if !platform.Mac {
		assert.ErrorContains(t, err, fmt.Sprint("process ", os.Getpid()))
	}
}
