//go:build bench && linux

package bench_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit/model"
)

func toolCall(t *testing.T) []row {
	ours, alone := newHosted(t), newSolo(t)
	ours.enlist("alice")
	var hosted, bare series
	for i := range 8 {
		job := fmt.Sprintf("Job %d.", i)
		hosted = append(hosted, ours.timeWrites("alice", job, func() { ours.send("alice", job) })...)
		bare = append(bare, alone.timeWrites("", job, func() { alone.post(job) })...)
	}
	return []row{{"a tool call: one model request → the next", "ms", hosted, "a Claude in no team", bare, atMostMore(10)}}
}

// timeWrites has a Claude write some files in one turn, and returns the time from each request
// to the next. The first is left out, since Claude Code is still busy with the start of the turn.
func (s stage) timeWrites(member, job string, begin func()) (took series) {
	const calls = 6
	var steps []model.Step
	var path string
	for i := range calls {
		path = filepath.Join(s.Dir, fmt.Sprint(job, i))
		steps = append(steps, model.Tool("Write", model.Args{"file_path": path, "content": "text"}))
	}
	s.model.On(member, job, steps...)
	before := len(s.model.Requests(member))
	begin()
	s.model.Await(member, path)
	s.settle()
	require.FileExists(s.t, path)
	requests := s.model.Requests(member)[before:]
	require.Len(s.t, requests, calls+1)
	for i := 1; i < calls; i++ {
		took.add(requests[i+1].At.Sub(requests[i].At))
	}
	return took
}
