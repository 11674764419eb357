package runner

import (
	"errors"
	"io/fs"
	"os"

	"ciurma/internal/statefile"
)

// ErrCancelled means that the launch was taken by another process, or given up.
var ErrCancelled = errors.New("this launch is no longer wanted")

// WriteLaunch leaves v in a private file, for a new process to take.
func WriteLaunch(path string, v any) error {
	data, err := statefile.Marshal(v)
	if err != nil {
		return err
	}
	return statefile.Publish(path, data)
}

// TakeLaunch reads a launch file into v and deletes it. Of several who try, one succeeds.
func TakeLaunch(path string, v any) error {
	const limit = 64 << 20
	err := statefile.ReadJSON(path, limit, v)
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrCancelled
	}
	return err
}
