package fakeit2

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/pflag"
)

// A reply is an exit code and what is printed: on stderr, unless the code is 0.
type reply struct {
	code int
	text string
}

func ok(format string, args ...any) reply { return reply{text: fmt.Sprintf(format, args...)} }

// either picks the reply of this flavor.
func (a *App) either(python, swift reply) reply {
	if a.options.Flavor == Swift {
		return swift
	}
	return python
}

func traceback(cause string) reply {
	return reply{1, "Traceback (most recent call last):\n  File \"it2\", line 8, in <module>\n    sys.exit(main())\n" + cause}
}

var usage = reply{2, "Usage: it2 [OPTIONS] COMMAND [ARGS]...\nTry 'it2 --help' for help.\n\nError: No such command or option."}

// A request is a parsed command line.
type request struct {
	command               string
	args                  []string
	session, window       string
	text                  string // to be typed in a new tab
	vertical, force, json bool
}

func parse(args []string) (request, bool) {
	var r request
	flags := pflag.NewFlagSet("it2", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVarP(&r.session, "session", "s", "", "")
	flags.StringVarP(&r.window, "window", "w", "", "")
	flags.StringVarP(&r.text, "command", "c", "", "")
	flags.BoolVarP(&r.vertical, "vertical", "v", false, "")
	flags.BoolVarP(&r.force, "force", "f", false, "")
	flags.BoolVar(&r.json, "json", false, "")
	if flags.Parse(args) != nil || flags.NArg() < 2 {
		return r, false
	}
	r.command, r.args = flags.Arg(0)+" "+flags.Arg(1), flags.Args()[2:]
	return r, true
}

// sessionCommands are those that act on one session.
var sessionCommands = map[string]struct {
	args int
	run  func(*App, *session, request) reply
}{
	"session split":    {0, (*App).split},
	"session run":      {1, (*App).run},
	"session close":    {0, (*App).close},
	"session focus":    {1, (*App).focus},
	"session set-name": {1, (*App).setName},
	"session set-var":  {2, (*App).setVar},
	"session get-var":  {1, (*App).getVar},
}

// handle reports false if there is to be no reply.
func (a *App) handle(cookie string, args []string) (reply, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls = append(a.calls, strings.Join(args, " "))
	spent := a.spent[cookie]
	a.spent[cookie] = cookie != ""
	r, valid := parse(args)
	switch {
	case args[0] == "--version":
		return a.either(ok("it2, version 0.2.3"), ok("1.0.0")), true
	case !valid:
		return usage, true
	case a.fault == APIDisabled:
		return a.either(
			reply{2, "Error: Not running inside iTerm2 or Python API not enabled.\nEnable it in iTerm2's settings."},
			reply{2, "Error: Failed to connect to iTerm2 socket at /private/socket: No such file or directory"}), true
	case a.fault == Silent:
		return reply{}, false
	case spent && a.options.Flavor == Swift: // Python gets itself another
		return reply{2, "Error: Failed to connect to iTerm2"}, true
	case r.command == "session list" && r.json:
		return a.list(), true
	case r.command == "tab new":
		return a.tabNew(cmp.Or(r.window, a.window), r.text), true
	}
	return a.onSession(r), true
}

func (a *App) onSession(r request) reply {
	c, known := sessionCommands[r.command]
	if !known || len(r.args) != c.args {
		return usage
	}
	if r.command == "session focus" {
		r.session = r.args[0]
	}
	if r.command == "session get-var" && r.session == "" {
		r.session = a.active[a.window]
		if a.fault == NamesFirstSession {
			r.session = a.first
		}
	}
	if uuid.Validate(r.session) != nil {
		a.t.Errorf("it2 %s was given the session %q, which would reach someone else's pane", r.command, r.session)
	}
	if s := a.find(r.session); s != nil && (a.fault != LosesHidden || !a.isHidden(s)) {
		return c.run(a, s, r)
	}
	named, swift := reply{3, "Error: Session '" + r.session + "' not found"}, reply{3, "Error: Session not found"}
	switch r.command {
	case "session focus":
		swift = named
	case "session get-var":
		swift = reply{1, "Error: Get variable failed with status 1"}
	}
	return a.either(named, swift)
}

// escapeSlashes writes text as iTerm2's JSON does.
func escapeSlashes(text string) string { return strings.ReplaceAll(text, "/", `\/`) }

func (a *App) list() reply {
	listed := []Session{}
	for _, s := range a.sessions {
		if a.isHidden(s) {
			continue
		}
		entry := s.describe()
		if a.options.Flavor == Swift {
			entry.Name, entry.TTY = escapeSlashes(entry.Name), escapeSlashes(entry.TTY)
		}
		listed = append(listed, entry)
	}
	list, _ := json.MarshalIndent(listed, "", "  ")
	return ok("%s", list)
}

func (a *App) tabNew(window, text string) reply {
	s, err := a.newTab(window)
	if err != nil {
		return reply{1, "Error: " + err.Error()}
	}
	if text != "" {
		s.typeLine(text)
	}
	return ok("Created new tab: %s", s.Tab)
}

func (a *App) split(s *session, r request) reply {
	cols, rows, keptCols, keptRows := s.Cols, (s.Rows-1)/2, s.Cols, s.Rows/2
	if r.vertical {
		cols, rows, keptCols, keptRows = (s.Cols-1)/2, s.Rows, s.Cols/2, s.Rows
	}
	if cols < 2 || rows < 2 || a.fault == CannotSplit {
		return a.either(traceback("iterm2.session.SplitPaneException: CANNOT_SPLIT"), reply{1, "Error: Cannot split: pane may be too small"})
	}
	s.resize(keptCols, keptRows)
	if a.maximized != nil && a.maximized.Tab == s.Tab {
		a.maximized = nil
	}
	created, err := a.newSession(s.Window, s.Tab, cols, rows)
	if err == nil && a.active[s.Window] == s.ID {
		a.active[s.Window] = created.ID
	}
	if err != nil || a.fault == FailsAfterSplit {
		return a.either(traceback("ConnectionClosedError"), reply{1, "Error: No split response"})
	}
	return ok("Created new pane: %s", created.ID)
}

func (a *App) run(s *session, r request) reply {
	s.typeLine(r.args[0])
	return reply{}
}

func (a *App) close(s *session, r request) reply {
	if !r.force {
		return reply{1, "Aborted!"}
	}
	a.closeUndoably(s)
	return ok("Session closed")
}

func (a *App) focus(s *session, _ request) reply {
	if a.fault != IgnoresFocus {
		a.activate(s)
	}
	return ok("Focused session: %s", s.ID)
}

func (a *App) setName(s *session, r request) reply {
	s.title.name = r.args[0]
	return ok("Session name set to: %s", r.args[0])
}

func (a *App) setVar(s *session, r request) reply {
	name, value := r.args[0], r.args[1]
	if !strings.HasPrefix(name, "user.") || strings.Count(name, ".") > 1 {
		return a.either(traceback("iterm2.rpc.RPCException: INVALID_NAME"), reply{1, "Error: Set variable failed with status 2"})
	}
	s.variables[name] = value
	if a.options.Flavor == Swift { // it leaves the encoding to its caller
		var decoded string
		err := json.Unmarshal([]byte(value), &decoded)
		s.variables[name] = decoded
		if err != nil {
			delete(s.variables, name)
		}
	}
	return ok("Set %s = %s", name, value)
}

func (a *App) getVar(s *session, r request) reply {
	value, set := s.variables[r.args[0]]
	if !set || r.args[0] == "id" && a.fault == NamesNoSession {
		return ok("Variable '%s' not set", r.args[0])
	}
	encoded, _ := json.Marshal(value)
	return a.either(ok("%s", value), ok("%s", escapeSlashes(string(encoded))))
}
