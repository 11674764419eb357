package environ_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/environ"
)

func TestChangesLeaveTheOriginalAlone(t *testing.T) {
	t.Parallel()
	env := []string{"A=1", "AB=2", "A=x=y"}
	assert.Equal(t, "x=y", environ.Get(env, "A"))
	assert.Empty(t, environ.Get(env, "B"))
	assert.Equal(t, []string{"AB=2", "A=3"}, environ.With(env, "A=3"))
	assert.Equal(t, []string{"AB=2"}, environ.Without(env, "A"))
	assert.Equal(t, []string{"AB=2"}, environ.Only(env, "AB"))
	assert.Equal(t, []string{"A=1", "AB=2", "A=x=y"}, env)
}

func TestLookPathUsesOnlyTheGivenPath(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	tool := filepath.Join(dir, "tool")
	require.NoError(t, os.WriteFile(tool, []byte("#!/bin/sh\n"), 0o700))

	for program, path := range map[string]string{"tool": "/nowhere:" + dir, "./tool": "", tool: ""} {
		found, err := environ.LookPath([]string{"PATH=" + path}, dir, program)
		require.NoError(t, err)
		assert.Equal(t, tool, found)
	}
	for program, path := range map[string]string{"sh": dir, "tool": ".:"} {
		_, err := environ.LookPath([]string{"PATH=" + path}, dir, program)
		assert.EqualError(t, err, program+" is not on PATH")
	}
}
