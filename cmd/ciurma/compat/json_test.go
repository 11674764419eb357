//go:build compat

package compat_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

func TestNoJSONKeyIsGoneOrChangesType(t *testing.T) {
	t.Parallel()
	before := sampleEveryCommand(t, released(t, "ciurma"))
	for _, cmd := range releasedCommands(t) {
		if slices.Contains(cmd.Flags, "--json") && !before.sampled[cmd.String()] {
			t.Errorf("no key of 'ciurma %s --json' was seen: add it to sampleEveryCommand", cmd)
		}
	}
	after := sampleEveryCommand(t, testkit.Binary(t))
	assertShapeKept(t, before.printed, after.printed)
}

// A sampler runs commands with --json, and collects the keys that they print.
type sampler struct {
	*world
	printed shape
	sampled map[string]bool // the commands, such as "task add", that have printed a key
}

// sample accepts any exit code, since some keys appear only when a command fails.
func (s *sampler) sample(command string, args ...string) {
	s.t.Helper()
	result := s.Run(slices.Concat(strings.Fields(command), []string{"--json"}, args)...)
	require.NotEmpty(s.t, result.Stdout, "ciurma %s --json %q: %s", command, args, result.Stderr)
	for decoder := json.NewDecoder(strings.NewReader(result.Stdout)); decoder.More(); {
		var value any
		require.NoError(s.t, decoder.Decode(&value), "ciurma %s --json %q printed %s", command, args, result.Stdout)
		s.printed.add("ciurma "+command+" --json", value)
		if len(flatten(value)) > 0 {
			s.sampled[command] = true
		}
	}
}
