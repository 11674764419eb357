package globs

import (
	"slices"
	"strings"
)

// Overlap reports whether some path, existing or not, matches a pattern of a
// and a pattern of b. It does not look at the disk.
func Overlap(a, b []string) bool {
	others := split(b)
	for _, one := range split(a) {
		for _, other := range others {
			if intersect(one, other, isGlobstar, elementsIntersect) {
				return true
			}
		}
	}
	return false
}

// split returns the path elements of each alternative of each pattern.
func split(patterns []string) [][]string {
	var all [][]string
	for _, pattern := range patterns {
		choices, ok := expand(pattern)
		if !ok {
			choices = []string{"**"} // better to wait than to overwrite
		}
		for _, choice := range choices {
			all = append(all, strings.Split(choice, "/"))
		}
	}
	return all
}

func isGlobstar(element string) bool { return element == "**" }

func elementsIntersect(a, b string) bool {
	return intersect(tokenize(a), tokenize(b), func(t token) bool { return t.star }, tokensIntersect)
}

// tokensIntersect reports whether two sets share a character. If they do, they share
// one at or next to the end of a span.
func tokensIntersect(a, b token) bool {
	shared := func(r rune) bool { return a.matches(r) && b.matches(r) }
	sharedAtEdge := func(s span) bool {
		return shared(s.low) || shared(s.high) || shared(s.low-1) || shared(s.high+1)
	}
	return a.negated && b.negated || slices.ContainsFunc(a.spans, sharedAtEdge) || slices.ContainsFunc(b.spans, sharedAtEdge)
}

// intersect reports whether two sequences can describe the same thing, where a star
// stands for any run of items and other items must agree one to one. It serves
// for the elements of a path and for the characters of an element alike.
func intersect[T any](a, b []T, isStar func(T) bool, agree func(T, T) bool) bool {
	// row[j] says whether a[i:] and b[j:] intersect; below is the same for a[i+1:].
	row, below := make([]bool, len(b)+1), make([]bool, len(b)+1)
	for i := len(a); i >= 0; i-- {
		row, below = below, row
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && isStar(a[i]), moreB && isStar(b[j]):
				row[j] = moreA && below[j] || moreB && row[j+1]
			case moreA && moreB:
				row[j] = below[j+1] && agree(a[i], b[j])
			default:
				row[j] = !moreA && !moreB
			}
		}
	}
	return row[0]
}
