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
	Prompt  string
	Remarks []string // on flags that do less than they seem to
}

// Parse reads the words after --, with relative paths taken from dir. They may
// hold the member's prompt, if it has no other.
func Parse(driver agent.Driver, words []string, prompt, dir string) (given Given, err error) {
	given.Prompt = prompt
	if table, found := agentflags.For(driver.Traits().Name); found {
		line, inWords, err := table.Parse(words)
		if err != nil {
			return Given{}, team.UsageError(err.Error())
		}
		if inWords != "" && prompt != "" {
			return Given{}, team.Usagef("%.40q after -- would be a second prompt: give one, before --", inWords)
		}
		words, given.Prompt, given.Remarks = line.Within(dir).Args(), cmp.Or(prompt, inWords), line.Remarks()
	}
	given.Options, err = driver.Parse(words)
	return given, err
}
