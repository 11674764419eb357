// Package spelling compares paths as the disk does. A Mac's disk ignores case
// and Unicode normalisation, so one file there has many spellings.
//
// The disk is asked, and never written to. Symbolic links are the caller's to
// resolve: where the disk keeps case apart, paths compare as plain text.
package spelling

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold returns what all the spellings of a name have in common.
func Fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFD.String(name))) }

// Same reports whether two clean paths spell the same file, which need not exist.
func Same(a, b string) bool {
	if a == b || Fold(a) != Fold(b) {
		return a == b
	}
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return Same(filepath.Dir(a), filepath.Dir(b)) && (filepath.Base(a) == filepath.Base(b) || IgnoresCase(filepath.Dir(a)))
}

// Among reports whether one of the paths spells the same file as path.
func Among(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return Same(other, path) })
}

// Rel returns a clean path relative to root, if it is root or lies beneath it.
func Rel(root, path string) (rel string, inside bool) {
	for top := path; ; top = filepath.Dir(top) {
		if Same(top, root) {
			rel, err := filepath.Rel(top, path)
			return rel, err == nil
		}
		if top == filepath.Dir(top) {
			return "", false
		}
	}
}

// Listed returns the name that the file at path has in its folder's listing, or
// path's own last element if there is no such file.
func Listed(path string) string {
	dir, name := filepath.Split(path)
	if !hasOtherCase(dir, name) {
		return name
	}
	names := list(dir, 0)
	if i := slices.IndexFunc(names, func(other string) bool { return Same(dir+other, path) }); i >= 0 {
		return names[i]
	}
	return name
}

// IgnoresCase reports whether names in dir that differ only in case are one
// file. A folder with nothing to try that on is taken to be like its parent.
func IgnoresCase(dir string) bool {
	const tries = 16 // more than one, since a file may vanish meanwhile
	names := slices.DeleteFunc(list(dir, tries), func(name string) bool { return otherCase(name) == name })
	if len(names) > 0 {
		return slices.ContainsFunc(names, func(name string) bool { return hasOtherCase(dir, name) })
	}
	parent := filepath.Dir(dir)
	return parent != dir && IgnoresCase(parent)
}

// hasOtherCase reports whether a file exists, and answers to its name in another case.
func hasOtherCase(dir, name string) bool {
	info, err := os.Lstat(filepath.Join(dir, name))
	other, otherErr := os.Lstat(filepath.Join(dir, otherCase(name)))
	return err == nil && otherErr == nil && os.SameFile(info, other)
}

// otherCase swaps the case of the ASCII letters, on which all such disks agree.
func otherCase(name string) string {
	swapped := []byte(name)
	for i, c := range swapped {
		if c <= unicode.MaxASCII && unicode.IsLetter(rune(c)) {
			swapped[i] ^= 'a' - 'A'
		}
	}
	return string(swapped)
}

// list returns up to limit names of a folder, or all for 0, as far as it can be read.
func list(dir string, limit int) []string {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(limit)
	return names
}
