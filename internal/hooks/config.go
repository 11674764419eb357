package hooks

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	commandType = "command"

	defaultTimeout = 10 * time.Minute
	longestTimeout = 365 * 24 * time.Hour // keeps an absurd number from overflowing
)

// Config is the "hooks" object of a settings file. Other events are none of
// ciurma's business, so their shape is never checked.
type Config struct {
	TeammateIdle  []group `json:"TeammateIdle" lenient:"guard"`
	TaskCreated   []group `json:"TaskCreated" lenient:"guard"`
	TaskCompleted []group `json:"TaskCompleted" lenient:"guard"`
	TeammateSpawn []group `json:"TeammateSpawn" lenient:"guard"`
	MessageSend   []group `json:"MessageSend" lenient:"guard"`
}

// A group's "matcher" is not read, since team events have nothing to match.
type group struct {
	Hooks []entry `json:"hooks"`

	entry // a handler that was written in the group's place
}

type entry struct {
	Type        string   `json:"type"`
	Command     string   `json:"command"`
	Args        []string `json:"args"`
	Shell       string   `json:"shell"`
	If          string   `json:"if"`
	Timeout     float64  `json:"timeout" lenient:"optional"`
	Async       bool     `json:"async" lenient:"optional"`
	AsyncRewake bool     `json:"asyncRewake" lenient:"optional"`
}

// Declares reports whether the file says anything about the event.
func (c Config) Declares(event Event) bool { return len(c.groups(event)) > 0 }

func (c Config) groups(event Event) []group {
	return map[Event][]group{
		TeammateIdle:  c.TeammateIdle,
		TaskCreated:   c.TaskCreated,
		TaskCompleted: c.TaskCompleted,
		TeammateSpawn: c.TeammateSpawn,
		MessageSend:   c.MessageSend,
	}[event]
}

// Add takes the handlers that config has for the event, except those that the
// set already has. pluginRoot is empty unless config is a plugin's. It returns
// a sentence for each handler that will never run, or is not written as it should be.
func (s *Set) Add(config Config, event Event, pluginRoot string) (remarks []string) {
	remark := func(text string) { remarks = append(remarks, fmt.Sprintf("a %s hook %s", event, text)) }
	for _, group := range config.groups(event) {
		if group.Hooks == nil {
			remark(`belongs in a "hooks" list`)
			group.Hooks = []entry{group.entry}
		}
		for _, entry := range group.Hooks {
			if why := entry.skipReason(); why != "" {
				remark("is not run: " + why)
				continue
			}
			if entry.Type != commandType {
				remark(`is read as having "type": "command"`)
			}
			s.insert(event, entry.handler(pluginRoot))
		}
	}
	return remarks
}

func (s *Set) insert(event Event, handler Handler) {
	if *s == nil {
		*s = Set{}
	}
	handlers := (*s)[event]
	if i := slices.IndexFunc(handlers, handler.same); i >= 0 {
		handlers[i] = handler // the higher layer's timeout stands
		return
	}
	(*s)[event] = append(handlers, handler)
}

func (e entry) skipReason() string {
	switch {
	case e.Type != "" && !strings.EqualFold(e.Type, commandType):
		return fmt.Sprintf(`its type is %q, and ciurma runs only "command" hooks`, e.Type)
	case e.Command == "":
		return `it has no "command"`
	case e.If != "":
		return `it has an "if", which only tool events can meet`
	}
	return ""
}

func (e entry) handler(pluginRoot string) Handler {
	timeout := defaultTimeout
	if e.Timeout > 0 {
		timeout = time.Duration(min(e.Timeout, longestTimeout.Seconds()) * float64(time.Second))
	}
	return Handler{
		Command:    e.Command,
		Args:       e.Args,
		Bash:       e.Shell == "bash",
		Timeout:    timeout,
		Async:      e.Async || e.AsyncRewake,
		PluginRoot: pluginRoot,
	}
}
