package globs

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ciurma/internal/spelling"
)

// special are the characters that may stand for something other than themselves.
const special = `*?[]\`

// A Set is patterns made ready to be compared with many others.
type Set []glob

// A glob is a pattern without braces.
type glob struct {
	elements   []string
	head, tail string // what every path that it matches starts and ends with, folded
}

// Compile returns the Set of the patterns.
func Compile(patterns []string) Set {
	var set Set
	for _, pattern := range patterns {
		choices, ok := expand(pattern)
		if !ok {
			choices = []string{"**"} // better to wait than to overwrite
		}
		for _, choice := range choices {
			set = append(set, newGlob(choice))
		}
	}
	return set
}

func newGlob(pattern string) glob {
	g := glob{elements: strings.Split(pattern, "/"), head: pattern, tail: pattern}
	if first := strings.IndexAny(pattern, special); first >= 0 {
		// A ** can stand for no folder at all, and then takes a slash with it.
		g.head = strings.TrimRight(pattern[:first], "/")
		g.tail = strings.TrimLeft(pattern[strings.LastIndexAny(pattern, special)+1:], "/")
	}
	if strings.Contains(pattern, "[") { // a class that is never closed runs to the end
		g.tail = ""
	}
	g.head, g.tail = spelling.Fold(g.head), spelling.Fold(g.tail)
	return g
}

// Overlaps reports whether some path, existing or not, matches a pattern of each set. It does not look at the disk.
func (s Set) Overlaps(other Set) bool { return s.overlaps(other, elementsIntersect) }

// OverlapsInAnyCase is Overlaps on a disk that ignores case and Unicode normalisation.
func (s Set) OverlapsInAnyCase(other Set) bool { return s.overlaps(other, elementsIntersectInAnyCase) }

func (s Set) overlaps(other Set, agree func(a, b string) bool) bool {
	for i := range s {
		for j := range other {
			if s[i].overlaps(&other[j], agree) {
				return true
			}
		}
	}
	return false
}

// overlaps looks at the two ends first, which tell most globs apart at little cost.
func (g *glob) overlaps(other *glob, agree func(a, b string) bool) bool {
	return (strings.HasPrefix(g.head, other.head) || strings.HasPrefix(other.head, g.head)) &&
		(strings.HasSuffix(g.tail, other.tail) || strings.HasSuffix(other.tail, g.tail)) &&
		intersect(g.elements, other.elements, isGlobstar, agree)
}

func isGlobstar(element string) bool { return element == "**" }

func elementsIntersect(a, b string) bool {
	if !strings.ContainsAny(a, special) && !strings.ContainsAny(b, special) {
		return a == b
	}
	return intersect(tokenize(a), tokenize(b), isStar, token.intersects)
}

func elementsIntersectInAnyCase(a, b string) bool {
	if !strings.ContainsAny(a, special) && !strings.ContainsAny(b, special) {
		return spelling.Fold(a) == spelling.Fold(b)
	}
	// Composed, a letter and its accent are one character to a wildcard.
	return elementsIntersect(a, b) ||
		intersect(tokenize(norm.NFC.String(a)), tokenize(norm.NFC.String(b)), isStar, token.intersectsInAnyCase)
}

func isStar(t token) bool { return t.star }

func (t token) intersects(other token) bool { return tokensIntersect(t, other, token.matches) }

func (t token) intersectsInAnyCase(other token) bool {
	return tokensIntersect(t, other, token.matchesInAnyCase)
}

// tokensIntersect reports whether two sets share a character. If they do, they share
// one at or next to the end of a span.
func tokensIntersect(a, b token, matches func(token, rune) bool) bool {
	shared := func(r rune) bool { return matches(a, r) && matches(b, r) }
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
