// Package flags takes the flags that a driver knows out of an agent's command
// line, and leaves the rest as the user wrote them.
//
// It reads "--name value" and "--name=value", and stops at "--". A value that
// begins with a dash needs the second form, which package agentflags writes.
package flags

import (
	"math"
	"slices"
	"strings"

	"ciurma/internal/agentflags"
)

// Args is what is left of a command line. Its methods never write to the slice that it was made from.
type Args []string

// Switch removes a flag that has no value, and reports whether it ends up on. "--name=false" turns it off.
func (a *Args) Switch(names ...string) (on bool) {
	uses := a.take(0, names)
	return len(uses) > 0 && !slices.Equal(uses[len(uses)-1], []string{"false"})
}

// Value removes a flag that has one value, and returns the last one given.
func (a *Args) Value(names ...string) string {
	values := a.Values(names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Values removes a flag that has at most one value each time, and returns them
// all. It returns nil only if the flag is not there.
func (a *Args) Values(names ...string) []string { return flatten(a.take(1, names)) }

// List is Values for a flag that takes all the arguments up to the next flag.
func (a *Args) List(names ...string) []string { return flatten(a.take(math.MaxInt, names)) }

// take removes every use of a flag, and returns the values of each, up to limit of them.
func (a *Args) take(limit int, names []string) (uses [][]string) {
	var others Args
	rest := *a
	for len(rest) > 0 && rest[0] != "--" {
		arg := rest[0]
		rest = rest[1:]
		name, value, hasValue := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
			others = append(others, arg)
		case hasValue:
			uses = append(uses, []string{value})
		default:
			n := 0
			for n < min(limit, len(rest)) && !agentflags.IsFlag(rest[n]) {
				n++
			}
			uses, rest = append(uses, rest[:n]), rest[n:]
		}
	}
	*a = slices.Concat(others, rest)
	return uses
}

func flatten(uses [][]string) []string {
	if uses == nil {
		return nil
	}
	return append([]string{}, slices.Concat(uses...)...)
}
