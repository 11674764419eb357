package settings

import "slices"

// Guards returns the deny and ask rules of every layer.
func (r Restrictions) Guards() (rules []string) {
	for _, l := range r.layers {
		rules = appendNew(rules, slices.Concat(l.Permissions.Deny, l.Permissions.Ask)...)
	}
	return rules
}

// OwnRulesOff says why no allow rules count but an administrator's.
func (r Restrictions) OwnRulesOff() string { return r.managedRulesOnly() }
