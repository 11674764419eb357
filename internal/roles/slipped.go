package roles

import (
	"slices"
	"strings"

	"ciurma/internal/frontmatter"
)

// freeSlipped gives a field of its own to each key that is indented by mistake,
// and would otherwise vanish into the field above it.
func freeSlipped(fields []field) (freed []field) {
	for _, f := range fields {
		var rest []field
		if i := f.findSlipped(fields); i >= 0 {
			rest, f.more = group(f.more[i:], f.line+1+i), f.more[:i]
		}
		freed = append(append(freed, f), freeSlipped(rest)...)
	}
	return freed
}

// findSlipped returns the first of f's further lines that is not really f's, or -1.
func (f field) findSlipped(all []field) int {
	if f.isQuoted() {
		return -1
	}
	margin := 0
	for i, line := range f.more {
		if margin == 0 && isNotBlank(line) {
			margin = frontmatter.Indent(line)
		}
		inner, isKey := cutKey(line)
		if isKey && frontmatter.Indent(line) > 0 && f.isSlipped(inner, i, margin, declares(all, inner.key)) {
			return i
		}
	}
	return -1
}

// isSlipped judges the indented key on line i of f, whose further lines begin
// at margin. A key that is also declared in its proper place may be an example.
func (f field) isSlipped(inner field, i, margin int, declared bool) bool {
	depth := frontmatter.Indent(f.more[i])
	restriction := restricts(inner.key) && inner.isPlausible() || inner.mistakenFor() != ""
	isText := f.key == "description" || f.key == "initialprompt"
	switch {
	case f.isBlock():
		return restriction && (depth < margin || !declared && !inner.isCapitalized() && f.endsWithKeys(i))
	case isText:
		if inner.isCapitalized() {
			return !declared && (restriction || inner.isPlausible())
		}
		return restriction || inner.isPlausible() || inner.key == "tools" && !declared && inner.isList()
	case uncomment(f.first) != "" && !strings.ContainsAny(f.first[:1], "[{"): // one value, which has no keys
		return restriction || isKnown(inner.key)
	case inner.key == f.key || !restricts(inner.key):
		return depth < margin && restriction
	}
	// Another tool's section may have tools and hooks of its own.
	return restriction && (depth < margin || isKnown(f.key) || inner.key == "permissionmode" || inner.key == "disallowedtools")
}

// endsWithKeys reports whether a block has nothing but settings from line i on,
// and no sentence that leads up to them as an example.
func (f field) endsWithKeys(i int) bool {
	if strings.HasSuffix(strings.TrimSpace(strings.Join(f.more[:i], "\n")), ":") {
		return false
	}
	return !slices.ContainsFunc(f.more[i:], func(line string) bool {
		next, isKey := cutKey(line)
		isPart := frontmatter.Indent(line) > frontmatter.Indent(f.more[i]) || strings.HasPrefix(strings.TrimSpace(line), "- ")
		return isNotBlank(line) && !isPart && (!isKey || !isKnown(next.key))
	})
}
