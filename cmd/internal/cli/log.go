package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ciurma/internal/prose"
	"ciurma/internal/team"
)

func (a *app) log() *cobra.Command {
	var follow, asJSON bool
	cmd := &cobra.Command{
		Use:   "log [NAME]",
		Short: "Print the team's history, or what one member was told, did and said",
		Long: `Print the team's history. With a NAME, print that member's part in it, with the prompts, tool calls
and answers from its agent's own record. A member that has no record, or has crashed, ends with its
terminal's last output. So does any with --json, which leaves out the record.

` + browseHelp + "\nWith --json or --follow it does neither.",
		Example: `  ciurma log --follow
  ciurma log alice`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeArgs(a.memberNames),
		RunE: a.withTeamToBrowse(func(ctx context.Context, t team.Team, args []string) error {
			name, history := t.ResolveName(strings.Join(args, "")), t.History()
			out := &eventPrinter{out: bufio.NewWriter(os.Stdout), asJSON: asJSON, asArray: asJSON && !follow}
			if m, err := t.Member(name); err == nil && !asJSON {
				return newMemberLog(t, m, out).run(ctx, follow)
			}
			if err := t.Events(history, name, out.print); err != nil {
				return errors.Join(err, out.flush())
			}
			if err := out.finish(); err != nil || !follow {
				return err
			}
			return t.Follow(ctx, history, func(e team.Event) {
				if e.Concerns(name) {
					out.print(e)
					_ = out.flush() // a closed pipe ends the process
				}
			})
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they come; with --json, one to a line")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

// An eventPrinter prints events as they come, so that a long history is never held in memory.
type eventPrinter struct {
	out     *bufio.Writer // keeps its first error for flush
	asJSON  bool
	asArray bool   // one JSON document, laid out as printJSON would
	begun   bool   // true once the array has an element
	day     string // the heading that the lines so far stand under
	err     error
}

func (p *eventPrinter) print(e team.Event) {
	switch {
	case p.asArray:
		separator := "["
		if p.begun {
			separator = ","
		}
		p.begun = true
		fmt.Fprint(p.out, separator, "\n  ", p.encode(e, "  "))
	case p.asJSON:
		fmt.Fprintln(p.out, p.encode(e, ""))
	default:
		if day := e.Time.Local().Format("Monday 2006-01-02"); day != p.day {
			p.day = day
			fmt.Fprintln(p.out, day)
		}
		fmt.Fprintln(p.out, prose.Recorded(e))
	}
}

func (p *eventPrinter) encode(e team.Event, indent string) string {
	text, err := encodeJSON(e, indent, indent)
	p.err = cmp.Or(p.err, err)
	return text
}

// finish closes the array, if there is one, and flushes.
func (p *eventPrinter) finish() error {
	switch {
	case p.begun:
		fmt.Fprintln(p.out, "\n]")
	case p.asArray:
		fmt.Fprintln(p.out, "[]")
	}
	return p.flush()
}

func (p *eventPrinter) flush() error { return cmp.Or(p.out.Flush(), p.err) }
