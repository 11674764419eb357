package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
	"ciurma/tasks"
)

// Markdown returns the report for a pull request. It leaves out the sections that are empty.
func (r Report) Markdown() string {
	return paragraphs(
		"# Team "+span(r.Team),
		r.summary(),
		section("## Prompt", r.prompts()...),
		section("## Answer", r.lead().words()),
		section("## Teammates", r.teammates()...),
		section("## Tasks", r.taskList()),
		section("## Denied", list(r.Denied, denialItem)),
		section("## Branches", list(r.Members, Member.branchItem)),
		section("## Tokens", list(r.Members, Member.tokensItem)),
		section("## Not readable", list(r.Problems, span)),
	) + "\n"
}

func (r Report) summary() string {
	outcome := string(r.Outcome) + plain.Labelled(": ", span(r.Reason))
	if r.State.Live() && r.Outcome != team.RunCapped {
		outcome = "none yet"
	}
	var progress, tokens string
	if len(r.Tasks) > 0 {
		progress = team.TaskList{Tasks: r.Tasks}.Progress().String()
	}
	if r.Tokens != (team.Tokens{}) {
		tokens = prose.Tokens(&r.Tokens)
	}
	return plain.Lines(
		"- **Outcome:** "+outcome,
		"- **State:** "+plain.Join(", ", string(r.State), progress),
		fmt.Sprintf("- **Time:** %s, from %s", roundTime(r.Seconds), r.StartedAt.Local().Format("2006-01-02 15:04 MST")),
		plain.Labelled("- **Tokens:** ", tokens),
		plain.Labelled("- **Branch:** ", span(r.Branch)),
	)
}

func roundTime(seconds float64) time.Duration {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Minute {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}

func (r Report) prompts() []string {
	const mostLinesShown = 12 // a crew's instructions would bury the answer
	parts := []string{block(r.Prompt)}
	if r.excerpt != "" && strings.Count(r.Prompt, "\n") >= mostLinesShown {
		parts = []string{span(r.excerpt), "<details><summary>All of it</summary>", block(r.Prompt), "</details>"}
	}
	for _, prompt := range r.LaterPrompts {
		parts = append(parts, "Resumed with:", block(prompt))
	}
	return parts
}

func (r Report) teammates() (parts []string) {
	for _, m := range r.Members {
		if m.Name != team.Lead {
			about := plain.Join(", ", span(m.Agent), span(m.Model), plain.Labelled("role ", span(m.Role)), m.place(), string(m.State))
			parts = append(parts, "### "+m.title(), about, m.words())
		}
	}
	return parts
}

func (m Member) title() string {
	if m.Former {
		return span(m.Name) + " (an earlier one)"
	}
	return span(m.Name)
}

// place names the member's own folder. Its whole path would mean nothing to a reader on another machine.
func (m Member) place() string {
	if m.Dir == "" {
		return ""
	}
	return "in " + span(filepath.Base(m.Dir))
}

func (m Member) words() string {
	if m.Withheld != "" {
		return "Its words are withheld: " + span(m.Withheld)
	}
	told := make([]string, len(m.Told))
	for i, text := range m.Told {
		told[i] = block(text)
	}
	return paragraphs(block(m.Answer), section("It told the lead:", told...))
}

func (m Member) branchItem() string {
	branch := plain.Join(", ", span(m.Branch)+" of "+m.title(), m.place())
	switch {
	case m.Branch == "":
		return ""
	case m.Worktree == nil:
		return branch + ": removed, with nothing left to merge"
	}
	return branch + ": " + m.Worktree.String()
}

func (m Member) tokensItem() string {
	if m.Tokens == (team.Tokens{}) {
		return ""
	}
	return m.title() + plain.Labelled(" on ", span(m.Model)) + ": " + prose.Tokens(&m.Tokens)
}

func (r Report) taskList() string {
	results := map[string]team.ShownResult{}
	for _, result := range r.Results {
		results[result.Task] = result
	}
	return list(r.Tasks, func(task team.Task) string { return taskItem(task, results[task.ID]) })
}

func taskItem(task team.Task, result team.ShownResult) string {
	box, owner, status := "[ ]", task.Owner, strings.ReplaceAll(string(task.Status), "_", " ")
	switch {
	case task.Status == tasks.Completed:
		box = "[x]"
	case task.Status == tasks.Pending && task.Notes.Failure != "":
		status, owner = "**failed**", cmp.Or(owner, task.Notes.LastOwner)
	case task.Blocked():
		status = span(task.WhyNotReady())
	}
	line := fmt.Sprintf("%s Task %s, %s: %s", box, task.ID, span(task.Subject), plain.Join(", ", status, plain.Labelled("owner ", span(owner))))
	return paragraphs(line, block(task.Notes.Failure), block(result.Text), plain.Labelled("Its result: ", span(result.Withheld)))
}

func denialItem(d team.Denial) string {
	rules := make([]string, len(d.Rules))
	for i, rule := range d.Rules {
		rules[i] = span(rule)
	}
	return span(d.Member) + ": " + plain.Join(" ", span(d.Tool), span(d.Request)) + plain.Labelled("; a rule that allows it: ", strings.Join(rules, ", "))
}

func paragraphs(parts ...string) string { return plain.Join("\n\n", parts...) }

// section puts a heading over the parts, unless they are all empty.
func section(heading string, parts ...string) string {
	return plain.Labelled(heading+"\n\n", paragraphs(parts...))
}

// list makes an item of each value for which item has something to say.
func list[T any](values []T, item func(T) string) string {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = plain.Labelled("- ", indent(item(v)))
	}
	return plain.Lines(items...)
}

// indent keeps the lines after the first inside their item.
func indent(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = plain.Labelled("  ", lines[i])
	}
	return strings.Join(lines, "\n")
}
