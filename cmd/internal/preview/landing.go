package preview

import (
	"fmt"
	"strings"

	"ciurma/internal/effect"
	"ciurma/internal/plain"
)

// landing lays out the branches, and after each run of them that shares its commands, those.
func (b *builder) landing(branches []effect.Branch) string {
	var summaries []string
	for i, branch := range branches {
		summaries = append(summaries, branch.Member+" ("+commits(len(branch.Log)+branch.More)+")")
		b.branch(branch)
		if next := branches[i+1:]; len(next) == 0 || next[0].Setup != branch.Setup || next[0].Check != branch.Check {
			b.check(branch)
		}
	}
	return strings.Join(summaries, ", ")
}

func (b *builder) branch(branch effect.Branch) {
	var elsewhere string
	if !strings.HasPrefix(string(b.folder)+"/", branch.Repo+"/") {
		elsewhere = branch.Repo
	}
	b.add(strong, "■ ", fmt.Sprintf("%s at %.12s onto %s%s", branch.Name, branch.Commit, branch.Onto, plain.Labelled(", in ", elsewhere)))
	for _, commit := range branch.Log {
		b.add(normal, "  ", commit)
	}
	if branch.More > 0 {
		b.add(normal, "  ", fmt.Sprintf("and %d more", branch.More))
	}
	if branch.Unfinished != "" {
		b.add(warning, "  ", "it is passed over if it still has "+branch.Unfinished)
	}
}

func (b *builder) check(branch effect.Branch) {
	if branch.Check == "" {
		b.add(warning, "", "nothing is checked, since no checkCommand is set")
		return
	}
	b.add(warning, "", "the check runs this work's code as you:")
	if branch.Setup != "" {
		b.script(branch.Setup)
	}
	b.script(branch.Check)
}

func commits(n int) string {
	if n == 1 {
		return "1 commit"
	}
	return fmt.Sprintf("%d commits", n)
}
