// Package globs says which files a task covers, and whether two tasks could
// touch the same one.
//
// A pattern may use *, ?, [a-z], [!a-z], {a,b} and, as a whole path element, **
// for any number of folders. A backslash makes the next character literal.
// A leading dot is nothing special. Names are compared with their case, except by
// [Set.OverlapsInAnyCase].
package globs

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ciurma/internal/spelling"
)

// Clean turns patterns as someone typed them in cwd into the form that
// [Compile] and [Covers] take: relative to root, with "..", braces and the
// symlinks before the first wildcard resolved.
//
// A folder covers everything beneath it. A name that does not exist yet is
// taken for a folder if it ends in a slash or has no extension.
func Clean(root, cwd string, patterns []string) ([]string, error) {
	root = Resolve(root)
	if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(root, cwd)
	}
	var cleaned []string
	for _, pattern := range patterns {
		choices, err := cleanChoices(root, cwd, strings.TrimSpace(pattern))
		if err != nil {
			return nil, fmt.Errorf("file pattern %q %w", pattern, err)
		}
		for _, choice := range choices {
			if !slices.Contains(cleaned, choice) {
				cleaned = append(cleaned, choice)
			}
		}
	}
	return cleaned, nil
}

func cleanChoices(root, cwd, pattern string) ([]string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, errors.New("is not a valid glob: close each [ and {, or put a backslash before it")
	}
	choices, ok := expand(pattern)
	if !ok {
		return nil, fmt.Errorf("has more than %d alternatives: use a wildcard instead", maxChoices)
	}
	for i, choice := range choices {
		var err error
		if choices[i], err = clean(root, cwd, choice); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

func clean(root, cwd, pattern string) (string, error) {
	switch {
	case pattern == "":
		return "", errors.New(`is empty: use "**" for every file`)
	case strings.HasPrefix(pattern, "!"):
		return "", errors.New("excludes files: list the ones that the task does cover")
	}
	base, wild := anchor(cwd, pattern)
	rel, inside := spelling.Rel(root, base)
	switch {
	case !inside:
		return "", fmt.Errorf("is outside the project: name files under %s", root)
	case slices.Contains(wild, ".."):
		return "", errors.New(`has ".." after a wildcard: write it without`)
	}
	cleaned := path.Join(escape(rel), path.Join(wild...))
	if path.Base(cleaned) != "**" && (strings.HasSuffix(pattern, "/") || len(wild) == 0 && isFolder(base)) {
		cleaned = path.Join(cleaned, "**")
	}
	return cleaned, nil
}

// anchor splits a pattern into the real path that it starts with and the
// elements from the first wildcard on. A name such as "[id]" is no wildcard if
// a file is really called that.
func anchor(cwd, pattern string) (base string, wild []string) {
	base = cwd
	if path.IsAbs(pattern) {
		base = "/"
	}
	elements := strings.Split(pattern, "/")
	for i, element := range elements {
		name, plain := unescape(element)
		if !plain {
			if _, err := os.Lstat(base + "/" + element); err != nil || strings.Contains(element, "*") {
				return Resolve(base), elements[i:]
			}
			name = element
		}
		base += "/" + name
	}
	return Resolve(base), nil
}

func isFolder(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	return filepath.Ext(path) == ""
}

// Covers reports whether the file at the absolute path, which need not exist,
// matches one of the patterns that [Clean] made for root.
func Covers(root string, patterns []string, path string) bool {
	return Compile(patterns).Overlaps(File(root, path))
}

// File returns the Set of the one file at the absolute path, which is empty if that is outside root.
func File(root, path string) Set {
	rel, inside := spelling.Rel(Resolve(root), Resolve(path))
	if !inside {
		return nil
	}
	return Compile([]string{escape(rel)})
}
