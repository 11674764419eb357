package statefile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func TestMain(m *testing.M) {
	crashtest.Main(m, crashtest.Roles{
		"hold": func(args []string) error {
			held, err := Hold(args[0])
			if err != nil {
				return err
			}
			defer held.Release()
			return crashtest.Pause()
		},
		"lock": func(args []string) error {
			return Locked(context.Background(), args[0], func() error { return DirLocked(args[1], crashtest.Pause) })
		},
		"writer-lock": func(args []string) error {
			return WriterLocked(Writer{}, args[0], args[0]+WriterLockSuffix, crashtest.Pause)
		},
		"half-write": func(args []string) error {
			return replace(args[0], []byte("never published"), func(*os.File) error { return crashtest.Pause() })
		},
		"write-on-full-disk": func(args []string) error {
			return errors.Join(crashtest.FillDisk(8), Write(args[0], make([]byte, 100)))
		},
	})
}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.json")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// siblings lists the folder that path is in.
func siblings(t *testing.T, path string) []string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func nothing() error { return nil }
