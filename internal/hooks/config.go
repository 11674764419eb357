package hooks

import (
	"fmt"
	"slices"
	"time"
)

const (
	defaultTimeout = 10 * time.Minute
	longestTimeout = 365 * 24 * time.Hour // keeps an absurd number from overflowing
)

// Config is the "hooks" object of a settings file. Other events are none of
// ciurma's business, so their shape is never checked.
type Config struct {
	TeammateIdle  []group `json:"TeammateIdle"`
	TaskCreated   []group `json:"TaskCreated"`
	TaskCompleted []group `json:"TaskCompleted"`
	TeammateSpawn []group `json:"TeammateSpawn"`
	MessageSend   []group `json:"MessageSend"`
}

// A group's "matcher" is not read, since team events have nothing to match.
type group struct {
	Hooks []entry `json:"hooks"`
}

type entry struct {
	Type        string   `json:"type"`
	Command     string   `json:"command"`
	Args        []string `json:"args"`
	Shell       string   `json:"shell"`
	If          string   `json:"if"`
	Timeout     float64  `json:"timeout"`
	Async       bool     `json:"async"`
	AsyncRewake bool     `json:"asyncRewake"`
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
// a sentence for each handler that will never run.
func (s *Set) Add(config Config, event Event, pluginRoot string) (skipped []string) {
	for _, group := range config.groups(event) {
		if group.Hooks == nil {
			skipped = append(skipped, fmt.Sprintf(`a %s entry is not run: put its handlers in a "hooks" list`, event))
		}
		for _, entry := range group.Hooks {
			if why := entry.skipReason(); why != "" {
				skipped = append(skipped, fmt.Sprintf("a %s hook is not run: %s", event, why))
				continue
			}
			s.insert(event, entry.handler(pluginRoot))
		}
	}
	return skipped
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
	case e.Type != "command":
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
