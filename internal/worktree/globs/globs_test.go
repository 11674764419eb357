package globs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// project returns a small project, by way of a symlink to it.
func project(t *testing.T) string {
	top := t.TempDir()
	for _, file := range []string{"src/api/a.go", "Makefile", "app/[id]/page.tsx", "v1.2/notes"} {
		path := filepath.Join(top, "real", file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
	}
	for link, target := range map[string]string{
		"root": "real", "real/api": "src/api", "real/dangling": "src/new.go", "real/out": top, "real/loop": "loop",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(top, link)))
	}
	return filepath.Join(top, "root")
}

func TestClean(t *testing.T) {
	root := project(t)
	for typed, want := range map[string]string{
		"api/a.go":             "src/api/a.go",
		"./*.go":               "src/*.go",
		"../Makefile":          "Makefile",
		root + "/src/**/*.go":  "src/**/*.go",
		"../api/*.go":          "src/api/*.go",
		"../api/../b.go":       "src/b.go",
		"../dangling":          "src/new.go",
		"api":                  "src/api/**",
		"../v1.2":              "v1.2/**",
		"..":                   "**",
		"future":               "src/future/**",
		"future.d/":            "src/future.d/**",
		"*/":                   "src/*/**",
		"{api,b.{go,md},api/}": "src/api/** src/b.go src/b.md",
		"../app/[id]/*.tsx":    `app/\[id\]/*.tsx`,
		"[ab].go":              "src/[ab].go",
	} {
		got, err := Clean(root, filepath.Join(root, "src"), []string{typed})
		require.NoError(t, err, typed)
		assert.Equal(t, want, strings.Join(got, " "), typed)

		again, err := Clean(root, root, got)
		require.NoError(t, err, typed)
		assert.Equal(t, got, again, "cleaning twice changes nothing")
	}
}

func TestCleanRefuses(t *testing.T) {
	root := project(t)
	for typed, want := range map[string]string{
		"":                          "is empty",
		"src/[a":                    "not a valid glob",
		"{a,b":                      "not a valid glob",
		"!src/a.go":                 "excludes",
		"../x":                      "outside the project",
		"/etc/*":                    "outside the project",
		"out/*":                     "outside the project",
		"{src,..}/x":                "outside the project",
		"*/../../x":                 "after a wildcard",
		strings.Repeat("{a,b}", 40): "alternatives",
	} {
		_, err := Clean(root, root, []string{"src", typed})
		assert.ErrorContains(t, err, want, typed)
	}
}

func TestCoversFollowsThePathAsTheKernelWould(t *testing.T) {
	root := project(t)
	patterns, err := Clean(root, root, []string{"src/*.go", "src/api", "app/[id]/page.tsx"})
	require.NoError(t, err)
	for path, want := range map[string]bool{
		"src/api/a.go":         true,
		"api/not/yet/.hidden":  true,
		"api/../b.go":          true,
		"dangling":             true,
		"out/real/src/b.go":    true,
		"missing/../api/a.go":  true,
		"app/[id]/page.tsx":    true,
		"app/i/page.tsx":       false,
		"src/b.md":             false,
		"src/*":                false,
		"src/api/../../b.go":   false,
		"../elsewhere/src/a.c": false,
		"loop/x":               false,
	} {
		assert.Equal(t, want, Covers(root, patterns, root+"/"+path), path)
	}
	assert.False(t, Covers(root, []string{"**"}, root+"/../x"))
}
