package drivers

import (
	"cmp"

	"ciurma/internal/agentflags"
	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
)

// Given is what the user asked of a member on the command line.
type Given struct {
	team.Options
	Prompt string
}

// Parse reads the words after --, with relative paths taken from dir. They may
// hold the member's prompt, if it has no other.
func Parse(driver agent.Driver, words []string, prompt, dir string) (Given, error) {
	if table, found := agentflags.For(driver.Traits().Name); found {
		line, inWords, err := table.Parse(words)
		if err != nil {
			return Given{}, team.UsageError(err.Error())
		}
		if inWords != "" && prompt != "" {
			return Given{}, team.Usagef("%.40q after -- would be a second prompt: give one, before --", inWords)
		}
		words, prompt = line.Within(dir).Args(), cmp.Or(prompt, inWords)
	}
	options, err := driver.Parse(words)
	return Given{options, prompt}, err
}
