//go:build compat

// Package compat_test runs a released ciurma beside the one built from this
// checkout, and fails if the new one has lost something: a command, a flag, a
// --json key, an MCP tool or parameter, or part of a stored team. It also fails
// if a key has changed its JSON type, or a tool requires a parameter that it did
// not. Other additions and new wording pass. Run it with 'make compat'.
//
// The tests use only the command line, since both programs must understand them.
package compat_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// released returns the path of a program that scripts/compat.sh built from the release.
func released(t *testing.T, program string) string {
	t.Helper()
	dir := os.Getenv("CIURMA_TEST_RELEASE")
	require.NotEmpty(t, dir, "there is no release to compare with: run 'make compat'")
	return filepath.Join(dir, "bin", program)
}
