package agent

import (
	"regexp"

	"golang.org/x/mod/semver"
)

// Releases is a range of a CLI's versions. The tests run both ends, which the Makefile pins.
type Releases struct{ Oldest, Newest string }

func (r Releases) String() string { return r.Oldest + " to " + r.Newest }

// Compare places the version in what a CLI prints for --version: -1 before the
// range, 0 in it and +1 after it. It reports false if there is no version.
func (r Releases) Compare(output string) (place int, ok bool) {
	switch version := "v" + regexp.MustCompile(`\d+\.\d+\.\d+(-[\w.]+)?`).FindString(output); {
	case !semver.IsValid(version):
		return 0, false
	case semver.Compare(version, "v"+r.Oldest) < 0:
		return -1, true
	case semver.Compare(version, "v"+r.Newest) > 0:
		return +1, true
	}
	return 0, true
}
