package poll

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestItStopsAtTheFirstYes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, calls := time.Now(), 0
		assert.True(t, For(time.Minute, time.Second, func() bool { calls++; return calls == 3 }))
		assert.Equal(t, 2*time.Second, time.Since(start))
	})
}

func TestItGivesUpAtTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		assert.False(t, For(time.Minute, time.Hour, func() bool { return false }))
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

func TestAnEndedContextStillGetsOneLook(t *testing.T) {
	cause := errors.New("given up")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	assert.NoError(t, Until(ctx, time.Hour, func() bool { return true }))
	assert.Equal(t, cause, Until(ctx, time.Hour, func() bool { return false }))
}
