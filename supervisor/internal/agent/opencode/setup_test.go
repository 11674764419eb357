package opencode

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/agenttest"
)

func TestAStartThatLosesTheDatabaseToAnotherIsTriedAgain(t *testing.T) {
	const lose = "echo 'Unexpected error Failed query: CREATE TABLE `workspace`' >&2; exit 1"
	for want, script := range map[string]string{
		"the second try": `mkdir "$0.tried" && { ` + lose + `; }; echo the second try >&2`,
		"Failed query":   lose,
	} {
		program := filepath.Join(t.TempDir(), "opencode")
		require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700))
		_, err := Driver{}.Start(t.Context(), agent.Spec{Program: program, Env: []string{"PATH=/bin:/usr/bin"}}, agenttest.NewHost(t))
		assert.ErrorContains(t, err, want)
	}
}
