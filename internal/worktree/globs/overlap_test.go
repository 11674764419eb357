package globs

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func overlap(a, b []string) bool { return Compile(a).Overlaps(Compile(b)) }

func TestOverlapInAnyCase(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"readme.md", "README.md", true},
		{"Src/**", "src/*.go", true},
		{"*.MD", "read*.md", true},
		{"[A-M]*", "[a-c]*", true},
		{"[!a-z]*", "readme", true},
		{"caf\u00e9", "CAFE\u0301", true},
		{"caf?.md", "cafe\u0301.md", true},
		{"[A-M]*", "[n-z]*", false},
		{"cafe", "CAF\u00c9", false},
	} {
		a, b := Compile([]string{test.a}), Compile([]string{test.b})
		assert.Equal(t, test.want, a.OverlapsInAnyCase(b), "%s and %s", test.a, test.b)
		assert.Equal(t, test.want, b.OverlapsInAnyCase(a), "%s and %s", test.b, test.a)
		assert.False(t, a.Overlaps(b), "%s and %s", test.a, test.b)
	}
}

func TestOverlap(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"src/*.go", "src/*.md", false},
		{"src/*.go", "src/a*", true},
		{"src/*.go", "src/api/*.go", false},
		{"src/**", "**/*_test.go", true},
		{"src/**", "src2/**", false},
		{"**/*.go", "README.md", false},
		{"a/**/z", "**/m/**", true},
		{"[a-m]*", "[n-z]*", false},
		{"[!a-m]*", "[a-n]*", true},
		{"[!a-m]*", "[b-c]*", false},
		{"?", "??", false},
		{"*.{go,md}", "*.md", true},
		{`\*`, "a", false},
		{strings.Repeat("{a,b}", 40), "c", true},
	} {
		assert.Equal(t, test.want, overlap([]string{test.a}, []string{test.b}), "%s and %s", test.a, test.b)
		assert.Equal(t, test.want, overlap([]string{test.b}, []string{test.a}), "%s and %s", test.b, test.a)
	}
	assert.False(t, overlap(nil, []string{"**"}))
}

// sequences returns every way to join one to most items.
func sequences(items []string, separator string, most int) []string {
	all := slices.Clone(items)
	if most > 1 {
		for _, rest := range sequences(items, separator, most-1) {
			for _, item := range items {
				all = append(all, item+separator+rest)
			}
		}
	}
	return all
}

// The patterns are so short that if any path matches both, one of those listed does.
func TestOverlapAgreesWithTryingEveryPath(t *testing.T) {
	names := slices.DeleteFunc(sequences([]string{"a", "b", "*", "?", "[ab]", "[!a]", "{a,c}"}, "", 3),
		func(pattern string) bool { return strings.Contains(pattern, "**") })
	folders := slices.DeleteFunc(sequences([]string{"a", "b", "*", "**"}, "/", 3),
		func(pattern string) bool { return strings.Contains(pattern, "**/**") })
	for name, space := range map[string]struct{ patterns, paths []string }{
		"within a name":  {names, sequences([]string{"a", "b", "c"}, "", 5)},
		"across folders": {folders, sequences([]string{"a", "b"}, "/", 5)},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			a, b := rapid.SampledFrom(space.patterns).Draw(t, "a"), rapid.SampledFrom(space.patterns).Draw(t, "b")
			want := slices.ContainsFunc(space.paths, func(path string) bool {
				return doublestar.MatchUnvalidated(a, path) && doublestar.MatchUnvalidated(b, path)
			})
			require.Equal(t, want, overlap([]string{a}, []string{b}))
		}))
	}
}

func TestPatternsThatCoverOneFileOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		elements := rapid.SliceOfN(rapid.StringMatching(`[ab.é*\[{\\]{1,4}`), 1, 5).Draw(t, "path")
		generalize := func() []string {
			var pattern []string
			for _, element := range elements {
				runes := []rune(element)
				head, tail := escape(string(runes[:1])), escape(string(runes[1:]))
				forms := []string{head + tail, "**", "**/" + head + tail, head + "*", "*" + tail, "[!z]" + tail, "{z," + head + "}" + tail}
				pattern = append(pattern, rapid.SampledFrom(forms).Draw(t, "element"))
			}
			return []string{strings.Join(pattern, "/")}
		}
		require.True(t, overlap(generalize(), generalize()))
	})
}
