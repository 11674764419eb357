package cli

import (
	"github.com/spf13/cobra"

	"ciurma/inbox"
	"ciurma/internal/plain"
	"ciurma/internal/prose"
	"ciurma/internal/team"
)

func (a *app) inbox() *cobra.Command {
	var (
		options team.ReadOptions
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Print your undelivered messages, and acknowledge them",
		Long: `Print a member's undelivered messages, and then acknowledge them. Only a command member reads its
own inbox like this. For any other, whose messages are pushed to it, inbox only peeks.`,
		Example: `  ciurma inbox --wait --json
  ciurma inbox --as alice --peek`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			actor, err := a.actor(access(options.Peek))
			if err != nil {
				return err
			}
			ctx, cancel := withTimeout(cmd)
			defer cancel()
			peeked, err := actor.Read(ctx, options, func(mail []team.Mail) error { return printMail(mail, asJSON) })
			if err == nil && peeked && !options.Peek {
				remark("only peeked: %s does not read its inbox by this command", actor.Name)
			}
			if meta, _ := actor.Team.Meta(); meta.Paused != "" && !peeked {
				remark("the team is paused, so its mail is held until 'ciurma continue'")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Wait, "wait", false, "wait until there is a message")
	cmd.Flags().BoolVar(&options.Peek, "peek", false, "leave the messages undelivered")
	return jsonFlag(timeoutFlag(cmd), &asJSON)
}

func printMail(mail []team.Mail, asJSON bool) error {
	if asJSON {
		entries := make([]inbox.Message, len(mail))
		for i, m := range mail {
			entries[i] = m.Message
		}
		return printJSON(entries)
	}
	for _, m := range mail {
		if err := printLine("%s: %s", plain.Line(m.Sender()), indent(prose.Message(m.Text))); err != nil {
			return err
		}
	}
	return nil
}
