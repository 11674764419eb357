package spool

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"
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

// flood writes through a Pacer until the test ends, and returns how much it has written so far.
func flood(t *testing.T, w *Writer) *atomic.Int64 {
	t.Helper()
	var written atomic.Int64
	go func() {
		pacer := w.NewPacer()
		for t.Context().Err() == nil {
			_, _ = w.Write(make([]byte, piece))
			written.Add(piece)
			pacer.Wait(t.Context(), piece)
		}
	}()
	return &written
}

func TestAHiccupDoesNotPutAFloodFarAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		defer reader.Close()
		w := New(pipe)
		flood(t, w)
		<-time.After(time.Second)
		assert.Less(t, w.Len(), maxBacklog/16, "all of this comes before the effect of a Ctrl-C")
	})
}

// A writer that stood still would pass for a stalled reader with whoever writes to it in turn.
func TestAWriterGoesOnWhileTheReaderCatchesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		defer reader.Close()
		w := New(pipe)
		written := flood(t, w)
		<-time.After(time.Hour)
		before, backlog := written.Load(), w.Len()

		for range 20 {
			_, err := reader.Read(make([]byte, piece))
			require.NoError(t, err)
			synctest.Wait()
		}
		assert.Greater(t, written.Load(), before)
		assert.Less(t, w.Len(), backlog)
	})
}
