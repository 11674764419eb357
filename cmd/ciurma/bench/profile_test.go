//go:build bench && linux

package bench_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/team"
)

// These run the hot paths in this process, where -cpuprofile can see them.

func BenchmarkSendAndRead(b *testing.B) {
	r := newTeam(b, "bob")
	person, bob := r.actor(team.User), r.actor("bob")
	for b.Loop() {
		_, err := person.Send(b.Context(), []string{"bob"}, team.Letter{Text: "Use the v2 schema"})
		require.NoError(b, err)
		_, err = bob.Read(b.Context(), team.ReadOptions{}, func([]team.Mail) error { return nil })
		require.NoError(b, err)
	}
}

func BenchmarkStatus(b *testing.B) {
	large := newSizedTeam(b, 50, 1000, 0).team()
	for b.Loop() {
		_, err := large.Status(b.Context())
		require.NoError(b, err)
	}
}
