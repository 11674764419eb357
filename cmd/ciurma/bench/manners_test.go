//go:build bench && linux

package bench_test

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/inbox"
	"ciurma/internal/team"
	"ciurma/internal/testkit"
	"ciurma/internal/testkit/model"
)

// hosted is ciurma's manner.
type hosted struct{ stage }

func newHosted(t *testing.T) side {
	s := newStage(t)
	return newSide(s, hosted{s}, "ciurma", "start", "--team", teamName, "--agent", "claude", "--teammate-mode", "tmux")
}

func (h hosted) send(to, text string) time.Time {
	started, finish := h.begin("send", to, text)
	finish()
	return started
}

func (hosted) alias(member string) string { return member }

func (hosted) spawn(name, prompt string) model.Step {
	return model.Team("spawn_teammate", model.Args{"name": name, "prompt": prompt})
}

func (hosted) remove(name string) model.Step {
	return model.Team("shutdown_teammate", model.Args{"name": name, "force": true})
}

func (h hosted) pid(member string) int { return h.member(member).PID }

// leadIsDue leaves out quiet notices, and the answers that wait for other teammates', which have a reason for their delay.
func (h hosted) leadIsDue() bool {
	activity, err := h.team().Activity(team.Lead)
	require.NoError(h.t, err)
	mail, err := h.team().Mail(team.Lead)
	require.NoError(h.t, err)
	return activity.MailDelay == "" && slices.ContainsFunc(mail, func(m team.Mail) bool { return !m.Marks.Quiet })
}

func (hosted) planChain() []model.Step {
	return []model.Step{
		model.Team("task_create", model.Args{"subject": "schema"}),
		model.Team("task_create", model.Args{"subject": "api", "blocked_by": []string{"1"}}),
		model.Team("task_create", model.Args{"subject": "docs", "blocked_by": []string{"2"}}),
	}
}

func (hosted) spawnFor(task, name, prompt string) model.Step {
	return model.Team("spawn_teammate", model.Args{"name": name, "prompt": prompt, "task": task})
}

func (hosted) claim(task string) model.Step { return model.Team("task_claim", model.Args{"id": task}) }

// complete leaves the result to the final answer.
func (hosted) complete(task, _ string, _ []string) []model.Step {
	return []model.Step{model.Team("task_update", model.Args{"id": task, "status": "completed"})}
}

func (hosted) goAhead(task, _ string) string { return "Your task " + task + " is ready" }

func (hosted) shutDownAll() []model.Step {
	return []model.Step{model.Team("shutdown_teammate", model.Args{"name": "all"})}
}

func (hosted) agree(news string) model.Step {
	if !strings.Contains(news, "asked to shut down") {
		return nil
	}
	return model.Team("respond_shutdown", model.Args{"approve": true})
}

// builtIn is the manner of Claude Code's own teams.
type builtIn struct{ stage }

// newBuiltIn turns on the teams, and whatever else the variables do.
func newBuiltIn(t *testing.T, variables ...string) side {
	s := newStage(t)
	for _, name := range append(variables, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS") {
		s.Setenv(name, "1")
	}
	return newSide(s, builtIn{s}, "claude", "--teammate-mode", "tmux")
}

// send is timed from the end of the write: the built-in team is charged for no sender.
func (b builtIn) send(to, text string) time.Time {
	file := b.inboxFile(to)
	require.NoError(b.t, os.MkdirAll(filepath.Dir(file), 0o700))
	_, err := inbox.New(file, b.Dir).Send(inbox.NewMessage("bench", text))
	require.NoError(b.t, err)
	return time.Now()
}

// alias is empty, since the model tells members apart by ciurma's briefing.
func (builtIn) alias(string) string { return "" }

func (builtIn) spawn(name, prompt string) model.Step {
	return model.Tool("Agent", model.Args{"name": name, "description": "a teammate", "prompt": prompt})
}

func (builtIn) remove(name string) model.Step {
	return model.Tool("TaskStop", model.Args{"task_id": name})
}

func (b builtIn) pid(member string) int {
	processes := b.Leftovers()
	i := slices.IndexFunc(processes, func(p testkit.Process) bool { return slices.Contains(p.Args, member) })
	require.NotEqual(b.t, -1, i, "%s is not among %q", member, processes)
	return processes[i].PID
}

func (b builtIn) leadIsDue() bool {
	mail, _ := os.ReadFile(b.inboxFile(team.Lead)) // No file is no mail.
	return regexp.MustCompile(`"read":\s*false`).Match(mail)
}

func (builtIn) planChain() []model.Step {
	return []model.Step{
		model.Tool("TaskCreate", model.Args{"subject": "schema", "description": ""}),
		model.Tool("TaskCreate", model.Args{"subject": "api", "description": ""}),
		model.Tool("TaskCreate", model.Args{"subject": "docs", "description": ""}),
		model.Tool("TaskUpdate", model.Args{"taskId": "2", "addBlockedBy": []string{"1"}, "addBlocks": []string{"3"}}),
	}
}

// spawnFor names the task in the prompt, which saves the call that would assign it.
func (b builtIn) spawnFor(task, name, prompt string) model.Step {
	return b.spawn(name, prompt+" It is task "+task+".")
}

func (builtIn) claim(task string) model.Step {
	return model.Tool("TaskUpdate", model.Args{"taskId": task, "status": "in_progress"})
}

func (builtIn) complete(task, result string, waiting []string) []model.Step {
	steps := []model.Step{model.Tool("TaskUpdate", model.Args{"taskId": task, "status": "completed"})}
	if len(waiting) > 0 { // nothing else wakes it
		steps = append(steps, model.Tool("SendMessage", model.Args{"to": waiting[0], "message": result, "summary": "your turn"}))
	}
	return steps
}

func (builtIn) goAhead(_, result string) string { return result }

func (builtIn) shutDownAll() (steps []model.Step) {
	for _, name := range trio {
		steps = append(steps, model.Tool("SendMessage", model.Args{"to": name, "message": model.Args{"type": "shutdown_request"}}))
	}
	return steps
}

var shutdownID = regexp.MustCompile(`shutdown-\d+@\w+`)

func (builtIn) agree(news string) model.Step {
	id := shutdownID.FindString(news)
	if id == "" {
		return nil
	}
	return model.Tool("SendMessage", model.Args{"to": "team-lead", "message": model.Args{"type": "shutdown_response", "request_id": id, "approve": true}})
}

// A solo is a Claude in no team, with no hook on the way from its inbox socket to its model.
type solo struct {
	stage
	socket, token string
}

func newSolo(t *testing.T) solo {
	const reveal = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command",
		"command": "echo $CLAUDE_CODE_MESSAGING_SOCKET $CLAUDE_CODE_MESSAGING_TOKEN >address"}]}]}}`
	s := solo{stage: newStage(t)}
	address := s.beacon("address")
	s.open("claude", "--settings", reveal, "--permission-mode", "manual", opening)
	line, _ := address.await()
	s.socket, s.token, _ = strings.Cut(strings.TrimSpace(line), " ")
	s.model.Await("", opening)
	s.settle()
	return s
}

// post returns the time from a post on the socket to the model request.
func (s solo) post(text string) time.Duration {
	type object = map[string]any
	content := "<cross-session-message from-name=\"bench\">\n" + text + "\n</cross-session-message>"
	started := time.Now()
	conn, err := net.Dial("unix", s.socket)
	require.NoError(s.t, err)
	lines := json.NewEncoder(conn)
	require.NoError(s.t, lines.Encode(object{"type": "auth", "token": s.token}))
	require.NoError(s.t, lines.Encode(object{"type": "user", "message": object{"role": "user", "content": content}}))
	require.NoError(s.t, conn.Close())
	defer s.settle()
	return s.model.Await("", text).At.Sub(started)
}
