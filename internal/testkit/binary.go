package testkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// Binary returns the path of a ciurma built from this repository.
// $CIURMA_TEST_BINARY names another.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := plainBinary()
	require.NoError(t, err)
	return path
}

// RaceBinary is Binary with the race detector, if the tests have it. That makes
// each start cost about 45 ms of CPU, so it is for the few tests in which one
// process does many things at once.
func RaceBinary(t testing.TB) string {
	t.Helper()
	if !raceEnabled {
		return Binary(t)
	}
	path, err := raceBinary()
	require.NoError(t, err)
	return path
}

var (
	plainBinary = sync.OnceValues(func() (string, error) {
		if path := os.Getenv("CIURMA_TEST_BINARY"); path != "" {
			return filepath.Abs(path)
		}
		return buildCiurma("plain")
	})
	raceBinary = sync.OnceValues(func() (string, error) { return buildCiurma("race", "-race") })
)

// buildCiurma keeps a cache for each kind of build.
func buildCiurma(kind string, flags ...string) (string, error) {
	if err := dependOnSources(); err != nil {
		return "", err
	}
	return build("ciurma/cmd/ciurma", filepath.Join(repo, ".tools", "test", kind), flags...)
}

// build brings one executable in the cache up to date, so that test processes
// share the linking, and returns a hard link to it that no later build replaces.
func build(pkg, cache string, flags ...string) (string, error) {
	own := filepath.Join(cache, strconv.Itoa(os.Getpid()))
	if err := errors.Join(os.RemoveAll(own), os.MkdirAll(own, 0o700)); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cache, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	pruneLinks(cache)

	shared := filepath.Join(cache, "latest")
	cmd := exec.Command("go", slices.Concat([]string{"build", "-buildvcs=false", "-o", shared}, flags, []string{pkg})...)
	cmd.Dir = repo
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", pkg, err, out)
	}
	link := filepath.Join(own, filepath.Base(pkg))
	return link, os.Link(shared, link)
}

// pruneLinks removes the folders of test processes that have ended.
func pruneLinks(cache string) {
	entries, _ := os.ReadDir(cache) // What is missed now goes next time.
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}
