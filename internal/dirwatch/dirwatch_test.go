package dirwatch

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/platform"
)

func TestEveryKindOfChangeIsReportedByTheNextCall(t *testing.T) {
	t.Parallel()
	for _, files := range []int{3, manyFiles} {
		t.Run(fmt.Sprint(files, " files"), func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			at := func(name string) string { return filepath.Join(root, "parent", "folder", name) }
			write := func(path, text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
			f := New(at(""))
			changed := func() []string {
				names, err := f.Changed()
				require.NoError(t, err)
				return names
			}
			assert.Empty(t, changed())
			require.NoError(t, os.MkdirAll(at(""), 0o700))
			for i := range files {
				write(at(fmt.Sprint(i)), "a")
			}
			assert.Len(t, changed(), files)
			require.Eventually(t, func() bool { return len(changed()) == 0 }, time.Minute, 10*time.Millisecond)
			f.mu.Lock()
			assert.Equal(t, files == manyFiles && !platform.Mac, f.events != nil)
			f.mu.Unlock()

			old, err := os.Stat(at("0"))
			require.NoError(t, err)
			for _, text := range []string{"b", "c"} { // in place, with the same size and time
				write(at("0"), text)
				require.NoError(t, os.Chtimes(at("0"), old.ModTime(), old.ModTime()))
				assert.Equal(t, []string{"0"}, changed())
			}
			require.NoError(t, os.Rename(at("1"), at("2")))
			assert.Subset(t, changed(), []string{"1", "2"})

			target := filepath.Join(root, "target")
			require.NoError(t, os.Symlink(target, at("link")))
			for _, text := range []string{"a", "b"} {
				write(target, text)
				assert.Contains(t, changed(), "link")
			}

			require.NoError(t, os.Rename(filepath.Join(root, "parent"), filepath.Join(root, "moved")))
			assert.Len(t, changed(), files)
		})
	}
}
