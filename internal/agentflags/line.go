package agentflags

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"ciurma/internal/typed"
)

// A Use is a flag on a command line.
type Use struct {
	Flag
	Values  []string
	Unknown string // the argument as it was written, if the table does not have the flag
}

// A Line is the flags of a command line, in order. Its methods never change it.
type Line []Use

// Of returns the flags among the arguments that a member of an agent has. The
// arguments of an agent with no table are not flags.
func Of(agent string, args []string) (line Line) {
	if t, found := For(agent); found {
		line, _ = t.Split(args)
	}
	return line
}

// Args writes each flag that is known as one argument for each value, as
// --name=value, so that no value can be taken for a flag.
func (l Line) Args() (args []string) {
	for _, use := range l {
		if use.Unknown != "" || use.Values == nil {
			args = append(append(args, cmp.Or(use.Unknown, use.Name())), use.Values...)
			continue
		}
		for _, value := range use.Values {
			args = append(args, use.Name()+"="+value)
		}
	}
	return args
}

// Has reports whether a flag is given, by its first spelling.
func (l Line) Has(name string) bool {
	return slices.ContainsFunc(l, func(use Use) bool { return use.Name() == name })
}

// Values returns the values of every use of a flag, by its first spelling.
func (l Line) Values(name string) (values []string) {
	for _, use := range l {
		if use.Name() == name {
			values = append(values, use.Values...)
		}
	}
	return values
}

// Inherited returns what a teammate gets of the lead's line, under its own.
func (l Line) Inherited(own Line) Line {
	return slices.DeleteFunc(l.Under(own), func(use Use) bool { return !use.Inherited || use.widens() })
}

// Under returns what is left of the line when top follows it. A flag of top takes
// the place of the same here, unless every use of it counts.
func (l Line) Under(top Line) Line {
	return slices.DeleteFunc(slices.Clone(l), func(use Use) bool {
		return use.Takes < Each && slices.ContainsFunc(top, func(other Use) bool { return other.Names == use.Names && other.Unknown == use.Unknown })
	})
}

// ForNewConversation returns the line without the flags that would open an earlier conversation, or begin as that did.
func (l Line) ForNewConversation() Line {
	return slices.DeleteFunc(slices.Clone(l), func(use Use) bool { return use.Opens })
}

// Resumes reports whether the line goes on with a conversation itself, and not with a copy.
func (l Line) Resumes(id string) bool {
	names := slices.ContainsFunc(l, func(use Use) bool { return use.Opens && slices.Contains(use.Values, id) })
	return names && !slices.ContainsFunc(l, func(use Use) bool { return use.Forks })
}

func (u Use) widens() bool { return u.Except != "" && slices.Contains(u.Values, u.Except) }

// Guards names the flags that may restrict the agent.
func (l Line) Guards() (guards []string) {
	for _, use := range l {
		if use.Guard && !use.widens() {
			guard := strings.Join(append([]string{use.Name()}, use.Values...), " ")
			if use.Value == Setting {
				guard, _, _ = strings.Cut(guard, "=")
			}
			guards = append(guards, guard)
		}
	}
	return guards
}

// Remarks says of each flag that does less than it seems to what that is.
func (l Line) Remarks() (remarks []string) {
	for _, use := range l {
		if use.Remark != "" {
			remarks = append(remarks, use.Name()+" "+use.Remark)
		}
	}
	return remarks
}

// Unknown names the flags that the table does not have.
func (l Line) Unknown() (names []string) {
	for _, use := range l {
		if name, _, _ := strings.Cut(use.Unknown, "="); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Within returns the line with its relative paths taken from dir, so that they hold in any folder.
func (l Line) Within(dir string) Line {
	l = slices.Clone(l)
	for i, use := range l {
		l[i].Values = nil
		for _, value := range use.Values {
			l[i].Values = append(l[i].Values, use.Value.Within(dir, value))
		}
	}
	return l
}

// Within returns a value of this kind, taken from dir if it is a relative path.
func (k Kind) Within(dir, value string) string {
	isPath := k == Path || k == Workspace || k == Config && !IsJSON(value)
	if !isPath || value == "" {
		return value
	}
	if value = typed.Path(value); filepath.IsAbs(value) {
		return value
	}
	return filepath.Join(dir, value)
}

// IsJSON tells a Config value that is a JSON object from one that names a file.
func IsJSON(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }
