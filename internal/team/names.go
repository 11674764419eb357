package team

import (
	"slices"
	"strings"
)

// The names that no teammate can have.
const (
	Lead   = "team-lead"
	User   = "user"   // the user, outside every runner
	System = "system" // ciurma itself
	All    = "all"    // every running member but the sender
)

// CheckName refuses a team or member name that could not be a file's.
func CheckName(name string) error {
	valid := name != "" && len(name) <= 64
	for i, r := range name {
		alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
		valid = valid && (alphanumeric || i > 0 && (r == '-' || r == '_'))
	}
	if !valid {
		return Usagef("%.70q is not a valid name: use up to 64 letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// CheckTeammateName is CheckName, and refuses the reserved names too.
func CheckTeammateName(name string) error {
	if slices.Contains([]string{Lead, "main", User, System, All}, strings.ToLower(name)) {
		return Usagef("the name %s is reserved: choose another", name)
	}
	return CheckName(name)
}
