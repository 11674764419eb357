package main_test

import (
	"testing"

	"ciurma/internal/testkit"
)

func TestRun(t *testing.T) {
	t.Parallel()
	testkit.Scripts(t, "testdata/run", installProps)
}
