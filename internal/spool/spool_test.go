package spool

import (
	"bytes"
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWriterRunsOnPastAStalledReaderUpToTheLimitAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		w := New(pipe)
		var want []byte
		for i := range maxBacklog/window + 10 {
			want = append(want, bytes.Repeat([]byte{byte(i)}, window)...)
		}
		go func() {
			pacer := w.NewPacer()
			for rest := want; len(rest) > 0; rest = rest[window:] {
				_, _ = w.Write(rest[:window])
				pacer.Wait(t.Context(), window)
			}
			w.Drain(t.Context())
			pipe.Close()
		}()
		<-time.After(time.Hour)
		assert.InDelta(t, maxBacklog, w.Len(), window)
		w.Flush()

		got, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), "the output was changed")
	})
}

// A slowReader takes each write just before it would count as stalled.
type slowReader struct{}

func (slowReader) Write(p []byte) (int, error) {
	<-time.After(stallTimeout - time.Millisecond)
	return len(p), nil
}

func TestASlowReaderSetsThePaceAndIsFlushedTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := New(slowReader{})
		pacer := w.NewPacer()
		for range 10 {
			_, _ = w.Write(make([]byte, window))
			pacer.Wait(t.Context(), window)
			assert.LessOrEqual(t, w.Len(), window)
		}
		w.Flush()
		assert.Zero(t, w.Len())
	})
}

func TestAReaderThatHasGoneIsNotWaitedFor(t *testing.T) {
	reader, pipe := io.Pipe()
	require.NoError(t, reader.Close())
	_, err := Until(context.Background(), pipe).Write([]byte("hello"))
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}
