package retry

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

var errFull = errors.New("the disk is full")

func isFull(err error) bool { return errors.Is(err, errFull) }

func TestWhileBacksOffAndStopsAtAnotherError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, errs := time.Now(), []error{errFull, errFull, errFull, assert.AnError}
		assert.Same(t, assert.AnError, While(t.Context(), isFull, func() (err error) {
			err, errs = errs[0], errs[1:]
			return err
		}))
		assert.Equal(t, 700*time.Millisecond, time.Since(start))
	})
}

func TestWhileEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		assert.Same(t, errFull, While(ctx, isFull, func() error { return errFull }))
	})
}

func TestNothingIsTriedUnlessAWriteIsOwed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tries atomic.Int32
		owe := InBackground(t.Context(), func() error {
			if tries.Add(1) < 3 {
				return errFull
			}
			return nil
		})
		time.Sleep(time.Hour)
		assert.Zero(t, tries.Load())
		owe()
		time.Sleep(time.Hour)
		assert.EqualValues(t, 3, tries.Load())
	})
}
