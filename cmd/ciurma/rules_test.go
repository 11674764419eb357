package main_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

// TestRules runs the scripts in testdata/rules. In them $ROOT is where teams
// are kept, $EXAMPLES is docs/examples, and "idle" is a program that does nothing.
func TestRules(t *testing.T) {
	t.Parallel()
	examples, err := filepath.Abs("../../docs/examples")
	require.NoError(t, err)
	testkit.Scripts(t, "testdata/rules", func(w *testkit.World) {
		root := filepath.Join(w.Home, ".claude")
		w.Setenv("ROOT", root)
		w.Setenv("EXAMPLES", examples)
		w.Link("idle", w.WriteFile(filepath.Join(root, "idle"), "#!/bin/sh\nexec cat\n"))
	})
}
