package crew

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"ciurma/internal/environ"
)

// secrets takes out of a text what can be told to be a secret: the value of a
// variable that is named like one, and a value that is given to such a name.
type secrets struct {
	variables  []string // NAME=value, the longest value first, since one may hold another
	assignment *regexp.Regexp
	hidden     []string // what stands in for those that were found
}

func newSecrets(env []string) secrets {
	variables := slices.DeleteFunc(environ.Secrets(env), isHarmless)
	valueSize := func(entry string) int { return len(entry) - strings.IndexByte(entry, '=') }
	slices.SortFunc(variables, func(a, b string) int { return cmp.Compare(valueSize(b), valueSize(a)) })
	const name = `[\w-]*(?:token|secret|password|(?:api|access|secret)[-_]?key)`
	return secrets{variables: variables, assignment: regexp.MustCompile(`(?i)(` + name + `=['"]?|--` + name + ` ['"]?)([^\s$'"()&;|<>]{8,})`)}
}

// isHarmless spares a variable that is only named a little like a secret, such as
// GIT_AUTHOR_NAME or NO_PROXY. Its value may be a word that a command needs.
func isHarmless(entry string) bool {
	secret := regexp.MustCompile(`(?i)^[^=]*((key|token|cookie|auth|authorization)s?[^a-z]|secret|passw|credential|proxy=.*@)`)
	return !secret.MatchString(entry)
}

func (s *secrets) hide(text string) string {
	for _, entry := range s.variables {
		if name, value, _ := strings.Cut(entry, "="); strings.Contains(text, value) {
			text = strings.ReplaceAll(text, value, s.standIn(name))
		}
	}
	return s.assignment.ReplaceAllStringFunc(text, func(found string) string {
		before := s.assignment.FindStringSubmatch(found)[1]
		return before + s.standIn(strings.ToUpper(strings.ReplaceAll(strings.Trim(before, `-= '"`), "-", "_")))
	})
}

// hideInArgs is hide for a command line, where a value may be the word after its flag.
func (s *secrets) hideInArgs(args []string) []string {
	hidden := slices.Clone(args)
	for i, arg := range args {
		if hidden[i] = s.hide(arg); i > 0 && strings.HasPrefix(hidden[i-1], "--") {
			hidden[i] = strings.TrimPrefix(s.hide(hidden[i-1]+" "+hidden[i]), hidden[i-1]+" ")
		}
	}
	return hidden
}

func (s *secrets) standIn(name string) string {
	variable := "${" + name + "}"
	if !slices.Contains(s.hidden, variable) {
		s.hidden = append(s.hidden, variable)
	}
	return variable
}
