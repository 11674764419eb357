// Package environ works on an environment that is not the process's own, in
// the "NAME=value" form of os.Environ.
package environ

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func name(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

// Get returns a variable's value, or "".
func Get(env []string, key string) string {
	for _, entry := range slices.Backward(env) {
		if name(entry) == key {
			return strings.TrimPrefix(entry, key+"=")
		}
	}
	return ""
}

// With returns env with the entries set.
func With(env []string, entries ...string) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = name(entry)
	}
	return append(Without(env, names...), entries...)
}

// Without returns env less the named variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return slices.Contains(names, name(entry)) })
}

// Only returns the entries of the named variables.
func Only(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !slices.Contains(names, name(entry)) })
}

// LookPath finds a program as a shell in dir with this environment would.
func LookPath(env []string, dir, program string) (string, error) {
	if strings.Contains(program, "/") {
		if dir != "" && !filepath.IsAbs(program) {
			program = filepath.Join(dir, program)
		}
		return exec.LookPath(program)
	}
	for _, folder := range filepath.SplitList(Get(env, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", program)
}
