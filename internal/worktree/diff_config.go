package worktree

import (
	"context"
	"errors"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"ciurma/internal/environ"
)

type overridesKey struct{}

// runningNothing returns a context in which git reads the worktree without running any of
// its files, as a hook, a monitor or a filter with a relative path would have it do.
// The user's filters, without which files would seem changed, run in the user's checkout.
func (t Tree) runningNothing(ctx context.Context) (context.Context, error) {
	overrides := map[string]string{"core.hooksPath": os.DevNull, "core.fsmonitor": ""}
	if !t.Missing() {
		own, ownErr := t.own().filters(ctx)
		users, usersErr := t.lead().filters(ctx)
		if err := errors.Join(ownErr, usersErr); err != nil {
			return nil, err
		}
		for key := range own {
			overrides[key] = ""
			if command := users[key]; command != "" {
				// Git would expand a % in the folder's name, except in a process's command.
				dir := shellescape.Quote(string(t.lead()))
				if strings.HasSuffix(key, ".clean") {
					dir = strings.ReplaceAll(dir, "%", "%%")
				}
				overrides[key] = "cd " + dir + " || exit; " + command
			}
		}
	}
	return context.WithValue(ctx, overridesKey{}, overrides), nil
}

// filters returns the commands that git passes the checkout's files through, by their keys.
func (c checkout) filters(ctx context.Context) (map[string]string, error) {
	out, err := c.git(ctx, "config", "-z", "--get-regexp", `^filter\..*\.(clean|process)$`)
	if exited(err, 1) { // there is none
		return nil, nil
	}
	commands := map[string]string{}
	for _, setting := range splitNUL(out) {
		key, command, _ := strings.Cut(setting, "\n")
		commands[key] = command
	}
	return commands, err
}

// withOverrides adds to git's environment the settings of [Tree.runningNothing], if ctx has any.
func withOverrides(ctx context.Context, env []string) []string {
	overrides, _ := ctx.Value(overridesKey{}).(map[string]string)
	for key, value := range overrides {
		env = withSetting(env, key, value)
	}
	return env
}

// withSetting passes a setting on as `git -c` does. Agents may withhold GIT_CONFIG_KEY_0
// from their commands as a secret, and git then refuses to run.
func withSetting(env []string, key, value string) []string {
	const variable = "GIT_CONFIG_PARAMETERS"
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	setting := quote(key + "=" + value) // which every git reads
	if strings.Contains(key, "=") {
		setting = quote(key) + "=" + quote(value)
	}
	return environ.With(env, variable+"="+strings.TrimSpace(environ.Get(env, variable)+" "+setting))
}
