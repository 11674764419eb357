package main

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A source is the declarations of an exported package and of the internal one that it imports.
type source struct{ exported, internal string }

func (s source) write(t *testing.T) (dir string) {
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"go.mod":                {Data: []byte("module m\ngo 1.26")},
		"api/api.go":            {Data: []byte(`package api; import "m/internal/impl"; func Use(impl.Actor) {}; ` + s.exported)},
		"internal/impl/impl.go": {Data: []byte("package impl; type Actor struct{}; " + s.internal)},
	}))
	return dir
}

func TestOnlyWhatBreaksACallerIsIncompatible(t *testing.T) {
	var (
		declared = source{"type T struct{ A int }; func F(T) {}", "func Helper() {}"}
		aliased  = source{"type T = impl.U; func F(T) {}", "type U struct{ A int }"}
		emptied  = source{aliased.exported, "type U struct{}"}
	)
	for name, c := range map[string]struct {
		before, after source
		want          []string
	}{
		"an internal function goes":      {declared, source{declared.exported, ""}, nil},
		"a type moves behind an alias":   {declared, aliased, nil},
		"an internal type gets an alias": {declared, source{declared.exported + "; type Actor = impl.Actor", ""}, nil},
		"a function goes":                {declared, source{"type T struct{ A int }", ""}, []string{"./api.F: removed"}},
		"a field goes in the move":       {declared, emptied, []string{"./api.T.A: removed"}},
		"a field goes behind an alias":   {aliased, emptied, []string{"./api.T.A: removed"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := incompatibleChanges(c.before.write(t), c.after.write(t))
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}
