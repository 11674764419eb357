package cli

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"ciurma/internal/team"
	"ciurma/internal/typed"
	"ciurma/supervisor"
)

func (a *app) start() *cobra.Command {
	var o supervisor.Options
	cmd := &cobra.Command{
		Use:   "start [PROMPT] [-- AGENT FLAGS]",
		Short: "Start a team, with its lead in this terminal",
		Long: `Start a team. The lead is the first agent CLI on PATH, or else your shell, and it spawns the teammates.
PROMPT is your first message to the lead. Agent flags, after --, are passed to the lead's CLI,
and most to its teammates too. For --agent command they are the command line.

With --crew, the team begins with that crew's members and tasks. Flags win over the crew's file,
and PROMPT is added to its body.

With no terminal and no --detach, the team runs detached, its events are printed, and the exit
code is the lead's.`,
		Example: `  ciurma start
  ciurma start -- --continue
  ciurma start --crew review "Look hardest at src/auth"
  ciurma start --agent claude --teammate-mode tmux "Split this refactoring among three teammates"
  ciurma start --detach --team build --agent command -- ./lead.sh`,
		Args: takesBeforeDash(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runLead(cmd, withStartArgs(cmd, args, o), supervisor.Start)
		},
	}
	a.startFlags(cmd, &o)
	return leadFlags(cmd, &o)
}

// startFlags adds the flags that describe a new team.
func (a *app) startFlags(cmd *cobra.Command, o *supervisor.Options) {
	flags := cmd.Flags()
	choiceFlag(cmd, &o.Agent, "agent", supervisor.Agents, "the lead's `AGENT`: "+strings.Join(supervisor.Agents(), ", "))
	flags.StringVar(&o.Model, "model", "", "the lead's `MODEL`")
	flags.StringVar(&o.PermissionMode, "permission-mode", "", "the lead's permission `MODE`, which its teammates inherit")
	flags.StringVar(&o.Settings, "settings", "", "more settings, as a `FILE|JSON`")
	flags.StringArrayVar(&o.SettingSources, "setting-sources", nil, "read only these `LAYERS` of settings: user, project, local")
	flags.StringVar(&o.Crew, "crew", "", "begin with the members, tasks and prompt of the crew `NAME|FILE`")
	flags.StringArrayVar(&o.Set, "set", nil, "give the crew a parameter, as `KEY=VALUE`")
	complete(cmd, "permission-mode", team.ModeNames)
}

// withStartArgs adds the prompt and the agent flags to what startFlags has read.
func withStartArgs(cmd *cobra.Command, args []string, o supervisor.Options) supervisor.Options {
	own, agentFlags := splitAtDash(cmd, args)
	o.Prompt, o.Words = strings.Join(own, ""), agentFlags
	if cmd.Flags().Changed("setting-sources") {
		o.SettingSources = typed.List(strings.ToLower(strings.Join(o.SettingSources, ",")))
	}
	return o
}

func (a *app) resume() *cobra.Command {
	var o supervisor.Options
	cmd := &cobra.Command{
		Use:   "resume [PROMPT]",
		Short: "Bring back a team that ended or crashed",
		Long: `Bring back a team after a clean exit, a crash or a reboot: by default, this directory's latest.
Members that still live are adopted. Those that were running come back with their conversations,
tasks and undelivered mail, in your present environment. PROMPT is your next message to the lead.`,
		Example: `  ciurma resume
  ciurma resume "Now fix what the review found"
  ciurma resume --team build --detach`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.Prompt = strings.Join(args, "")
			return a.runLead(cmd, o, supervisor.Resume)
		},
	}
	return leadFlags(cmd, &o)
}

func leadFlags(cmd *cobra.Command, o *supervisor.Options) *cobra.Command {
	choiceFlag(cmd, &o.TeammateMode, "teammate-mode", supervisor.TeammateModes, "where teammates go, a `MODE`: "+strings.Join(supervisor.TeammateModes(), ", "))
	cmd.Flags().BoolVar(&o.Detach, "detach", false, "run in a tmux session; return once the lead is up, and print the team's name")
	cmd.Flags().StringArrayVar(&o.Allow, "allow", nil, "give the team a `RULE`, as 'ciurma allow' does; it is not stored, so resume needs it again")
	return maxTokensFlag(timeoutFlag(cmd))
}

func maxTokensFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Var(new(count), "max-tokens", "pause the team after `N` input, output and cache-write tokens, such as 2M; 0 is no cap")
	return cmd
}

// maxTokens returns the cap, or nil if none was given.
func maxTokens(cmd *cobra.Command) *int64 {
	if !cmd.Flags().Changed("max-tokens") {
		return nil
	}
	limit, _ := cmd.Flags().GetUint64("max-tokens")
	return new(int64(limit))
}

// runLead runs Start or Resume from this process.
func (a *app) runLead(cmd *cobra.Command, o supervisor.Options, run func(context.Context, supervisor.Options) (int, error)) (err error) {
	if o, err = withProcessInfo(o); err != nil {
		return err
	}
	o.Team, o.MaxTokens = a.teamName, maxTokens(cmd)
	if o.Team == "" && team.Identify().Team.Name == "" {
		o.Team = os.Getenv(team.EnvTeam)
	}
	ctx, cancel := withTimeout(cmd)
	defer cancel()
	if !o.Terminal { // at a terminal, Ctrl-C must still get out of a question
		ctx, cancel = signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer cancel()
	}
	return exitWith(run(ctx, o))
}

// withProcessInfo fills in the root, directory, environment and streams of this process.
func withProcessInfo(o supervisor.Options) (_ supervisor.Options, err error) {
	if o.Root, err = team.Root(); err != nil {
		return o, err
	}
	o.Env, o.Terminal = os.Environ(), isTerminal(os.Stdin) && isTerminal(os.Stdout)
	o.Stdin, o.Stdout, o.Stderr = os.Stdin, os.Stdout, os.Stderr
	o.Dir, err = workingDir()
	return o, err
}
