package tasks

import "slices"

// filter returns the IDs that keep accepts, in a new slice: nil if there are none.
func filter(ids []string, keep func(string) bool) []string {
	var kept []string
	for _, id := range ids {
		if keep(id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// except returns the IDs that are not in drop, each once.
func except(ids, drop []string) []string {
	seen := make(map[string]bool, len(ids)+len(drop))
	for _, id := range drop {
		seen[id] = true
	}
	return filter(ids, func(id string) bool {
		first := !seen[id]
		seen[id] = true
		return first
	})
}

// setMember puts id in the list or takes it out, and reports whether that changed it.
func setMember(list *[]string, id string, member bool) bool {
	if slices.Contains(*list, id) == member {
		return false
	}
	if member {
		*list = append(*list, id)
	} else {
		*list = slices.DeleteFunc(*list, func(other string) bool { return other == id })
	}
	return true
}
