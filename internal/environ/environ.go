// Package environ works on an environment that is not the process's own, in
// the "NAME=value" form of os.Environ.
package environ

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ciurma/internal/proc"
)

// ErrNotOnPath is LookPath's answer when no folder has a file of the program's name.
var ErrNotOnPath = errors.New("not on PATH")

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

// Secrets returns the entries that are named like secrets.
func Secrets(env []string) []string {
	const shortest = 8 // anything shorter is a setting, and would match other text
	secret := regexp.MustCompile(`(?i)key|token|secret|passw|cookie|credential|auth|proxy`)
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return !secret.MatchString(name) || len(value) < shortest
	})
}

// LookPath finds a program as a shell in dir with this environment would. Of
// one that is there but cannot be run, it says why.
func LookPath(env []string, dir, program string) (string, error) {
	if strings.Contains(program, "/") {
		if dir != "" && !filepath.IsAbs(program) {
			program = filepath.Join(dir, program)
		}
		return program, proc.CheckExecutable(program)
	}
	var unusable error
	for _, folder := range filepath.SplitList(Get(env, "PATH")) {
		path := filepath.Join(folder, program)
		if info, err := os.Stat(path); err != nil || info.IsDir() || !filepath.IsAbs(folder) {
			continue
		}
		err := proc.CheckExecutable(path)
		if err == nil {
			return path, nil
		}
		unusable = cmp.Or(unusable, err)
	}
	return "", cmp.Or(unusable, fmt.Errorf("%s is %w", program, ErrNotOnPath))
}
