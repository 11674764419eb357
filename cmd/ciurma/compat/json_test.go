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

func TestNoJSONKeyIsGone(t *testing.T) {
	t.Parallel()
	before := sampleEveryCommand(t, released(t, "ciurma"))
	for _, cmd := range releasedCommands(t) {
		if slices.Contains(cmd.Flags, "--json") && len(before.keys[cmd.String()]) == 0 {
			t.Errorf("no key of 'ciurma %s --json' was seen: add it to sampleEveryCommand", cmd)
		}
	}
	after := sampleEveryCommand(t, testkit.Binary(t))
	assertNoneGone(t, before.names(), after.names())
}

// A sampler runs commands with --json, and collects the keys that they print.
type sampler struct {
	*world
	keys map[string][]string // by command, such as "task add"
}

// sample accepts any exit code, since some keys appear only when a command fails.
func (s *sampler) sample(command string, args ...string) {
	s.t.Helper()
	result := s.Run(slices.Concat(strings.Fields(command), []string{"--json"}, args)...)
	require.NotEmpty(s.t, result.Stdout, "ciurma %s --json %q: %s", command, args, result.Stderr)
	for decoder := json.NewDecoder(strings.NewReader(result.Stdout)); decoder.More(); {
		var value any
		require.NoError(s.t, decoder.Decode(&value), "ciurma %s --json %q printed %s", command, args, result.Stdout)
		s.keys[command] = append(s.keys[command], flatten(value).keys()...)
	}
}

func (s *sampler) names() (names []string) {
	for command, keys := range s.keys {
		for _, key := range keys {
			names = append(names, "ciurma "+command+" --json, key "+key)
		}
	}
	return names
}
