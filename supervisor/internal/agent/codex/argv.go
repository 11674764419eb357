package codex

import (
	"fmt"
	"os"
	"slices"

	"ciurma/internal/team"
	"ciurma/supervisor/internal/agent"
	"ciurma/supervisor/internal/agent/flags"
)

// serverArgs returns the app-server's arguments.
func serverArgs(spec agent.Spec) []string {
	args := []string{"app-server", "--listen", "unix://" + serverSocket(spec)}
	for _, arg := range spec.Member.Options.Args {
		if isServerFlag(arg) {
			args = append(args, arg)
		}
	}
	if spec.Policy.Trusted {
		args = append(args, fmt.Sprintf(`--config=projects={%s={trust_level="trusted"}}`, quote(spec.Member.Dir)))
	}
	return args
}

// screenArgv returns the command line of the program in the pane.
func screenArgv(spec agent.Spec) []string {
	argv, options := []string{spec.Program}, spec.Member.Options
	args := flags.Args(options.Args)
	given := args.Value("--resume")
	switch {
	case resumable(spec.Resume):
		argv = append(argv, "resume", spec.Resume.ID)
	case given != "" && spec.Resume.ID == "":
		argv = append(argv, "resume", given)
	}
	// Without --cd, a remote screen does not ask whether the folder is trusted.
	argv = append(argv, "--remote", "unix://"+relaySocket(spec), "--cd", spec.Member.Dir)
	if spec.Member.Name != team.Lead {
		argv = append(argv, "--config=check_for_update_on_startup=false") // its dialog would hold up the spawn
	}
	if options.Model != "" {
		argv = append(argv, "--model="+options.Model)
	}
	if options.Effort != "" {
		argv = append(argv, "--config="+effortKey+"="+quote(options.Effort))
	}
	// Codex refuses permission flags with a remote resume, so the relay applies them.
	return append(argv, slices.DeleteFunc(args, isPermissionFlag)...)
}

// resumable reports whether Codex still has a conversation. It writes none before the first turn.
func resumable(c team.Conversation) bool {
	_, err := os.Stat(c.Transcript)
	return c.ID != "" && err == nil
}

// quote returns s as a TOML string, which has all of JSON's escapes that Go writes.
func quote(s string) string { return string(encode(s)) }
