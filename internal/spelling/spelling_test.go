package spelling_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/spelling"
	"ciurma/internal/testkit"
)

func TestFold(t *testing.T) {
	assert.Equal(t, spelling.Fold("Caf\u00e9"), spelling.Fold("CAFE\u0301"))
	assert.Equal(t, spelling.Fold("οδος"), spelling.Fold("ΟΔΟΣ"))
	assert.NotEqual(t, spelling.Fold("café"), spelling.Fold("cafe"))
}

func TestPathsCompareAsOnTheirDisk(t *testing.T) {
	testkit.OnBothDisks(t, func(t *testing.T, dir string, ignoresCase bool) {
		require.NoError(t, os.MkdirAll(dir+"/shop/empty", 0o700))
		require.NoError(t, os.Mkdir(dir+"/shop/café", 0o700))

		for _, folder := range []string{"/shop", "/shop/empty", "/shop/missing"} {
			assert.Equal(t, ignoresCase, spelling.IgnoresCase(dir+folder), folder)
		}
		for a, b := range map[string]string{"/shop": "/Shop", "/shop/café": "/SHOP/CAFÉ", "/shop/new/a.md": "/Shop/New/A.md"} {
			assert.Equal(t, ignoresCase, spelling.Same(dir+a, dir+b), b)
			assert.False(t, spelling.Same(dir+a, dir+b+"2"), b)
		}

		rel, inside := spelling.Rel(dir+"/shop", dir+"/SHOP/src/Main.go")
		assert.Equal(t, ignoresCase, inside)
		assert.Equal(t, ignoresCase, rel == "src/Main.go")
		_, inside = spelling.Rel(dir+"/shop", dir+"/shopping")
		assert.False(t, inside)

		assert.Equal(t, ignoresCase, spelling.Listed(dir+"/Shop") == "shop")
		assert.Equal(t, "Missing", spelling.Listed(dir+"/Missing"))
	})
}

func TestALinkInAnotherCaseIsAnotherFile(t *testing.T) {
	dir := testkit.DirKeepingCase(t)
	require.NoError(t, os.Mkdir(dir+"/shop", 0o700))
	require.NoError(t, os.Symlink("shop", dir+"/SHOP"))

	assert.False(t, spelling.Same(dir+"/shop", dir+"/SHOP"))
	assert.False(t, spelling.IgnoresCase(dir))
}
