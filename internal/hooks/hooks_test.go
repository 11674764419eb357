package hooks

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ciurma/internal/testkit"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const timeout = 20 * time.Second

func input(t *testing.T, event Event) Input {
	return Input{Event: event, Cwd: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}}
}

func run(t *testing.T, in Input, handlers ...Handler) Outcome {
	return Set{in.Event: handlers}.Run(t.Context(), in)
}

func fifo(t *testing.T, dir, name string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	return path
}

// drain returns what was written to a FIFO, once every process that had it open
// has ended. opened is called as soon as there is a writer.
func drain(t *testing.T, path string, opened func()) string {
	t.Helper()
	result := make(chan string, 1)
	go func() {
		file, err := os.Open(path)
		if !assert.NoError(t, err) {
			return
		}
		defer file.Close()
		opened()
		data, _ := io.ReadAll(file)
		result <- string(data)
	}()
	select {
	case text := <-result:
		return text
	case <-time.After(timeout):
		require.FailNow(t, "a process still holds "+path)
		return ""
	}
}

func TestWhatAHandlerAnswers(t *testing.T) {
	const stop, block = `echo '{"continue":false,"stopReason":"enough"}'`, `echo '{"decision":"block","reason":"vague"}'`
	for name, test := range map[string]struct {
		event  Event
		script string
		want   Outcome
	}{
		"success":                 {TaskCreated, "echo chatter; echo noise >&2", Outcome{}},
		"exit 2":                  {TaskCompleted, "echo tests fail >&2; exit 2", Outcome{Blocked: true, Feedback: "tests fail"}},
		"silent exit 2":           {TeammateIdle, "exit 2", Outcome{Blocked: true, Feedback: "blocked by the TeammateIdle hook `exit 2`"}},
		"JSON cannot undo exit 2": {TaskCreated, `echo '{"decision":"approve"}'; echo no >&2; exit 2`, Outcome{Blocked: true, Feedback: "no"}},
		"|| true":                 {TaskCreated, "(exit 2) || true", Outcome{}},
		"stop when idle":          {TeammateIdle, stop, Outcome{Stop: true, Feedback: "enough"}},
		"stop on completion":      {TaskCompleted, stop, Outcome{Stop: true, Feedback: "enough"}},
		"no stop on creation":     {TaskCreated, stop, Outcome{}},
		"block a task":            {TaskCreated, block, Outcome{Blocked: true, Feedback: "vague"}},
		"block a message":         {MessageSend, block, Outcome{Blocked: true, Feedback: "vague"}},
		"no decision when idle":   {TeammateIdle, block, Outcome{}},
		"model of a spawn":        {TeammateSpawn, `echo '{"model":"haiku"}'`, Outcome{Model: "haiku"}},
		"no model elsewhere":      {TaskCreated, `echo '{"model":"haiku"}'`, Outcome{}},
		"note":                    {TaskCreated, `echo ' {"systemMessage":"hello"}'`, Outcome{Notes: []string{"hello"}}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, run(t, input(t, test.event), Handler{Command: test.script}))
		})
	}
}

func TestAFailingHandlerIsReportedAndDoesNotBlock(t *testing.T) {
	for script, want := range map[string]string{
		"echo oops >&2; exit 1": "failed: exit status 1: oops",
		"./missing.sh":          "failed: exit status 127",
		"kill -s KILL $$":       "failed: signal: killed",
		"echo '{broken'":        "printed a reply that is not valid",
	} {
		out := run(t, input(t, TaskCreated), Handler{Command: script})
		assert.False(t, out.Blocked, script)
		require.Len(t, out.Problems, 1, script)
		assert.Contains(t, out.Problems[0], "TaskCreated hook `"+script+"` "+want)
	}
}

func TestAReplyCountsOnAnyExitStatus(t *testing.T) {
	out := run(t, input(t, TaskCreated), Handler{Command: `echo '{"decision":"block"}'; exit 1`})
	assert.True(t, out.Blocked)
	assert.Len(t, out.Problems, 1)
}

func TestInputIsClaudeCodes(t *testing.T) {
	in := input(t, TaskCompleted)
	in.SessionID, in.TranscriptPath, in.ProjectDir = "s", "/t.jsonl", "/my project"
	in.TaskID, in.TaskSubject, in.TaskDescription, in.TeammateName, in.TeamName = "1", "a <b>", "c", "alice", "crew"

	out := run(t, in, Handler{Command: `cat >input; echo "$CLAUDE_PROJECT_DIR" >&2; exit 2`})

	assert.Equal(t, "/my project", out.Feedback)
	got, err := os.ReadFile(filepath.Join(in.Cwd, "input"))
	require.NoError(t, err)
	assert.Equal(t, `{"session_id":"s","transcript_path":"/t.jsonl","cwd":"`+in.Cwd+`","hook_event_name":"TaskCompleted",`+
		`"task_id":"1","task_subject":"a <b>","task_description":"c","teammate_name":"alice","team_name":"crew"}`+"\n", string(got))
}

func TestArgsMeanNoShell(t *testing.T) {
	in := input(t, TaskCreated)
	require.NoError(t, os.Symlink("/bin/sh", filepath.Join(in.Cwd, "tool")))
	in.Env = []string{"PATH=" + in.Cwd}

	out := run(t, in, Handler{Command: "tool", PluginRoot: "/plugin", Args: []string{
		"-c", `echo "$1|$2|$CLAUDE_PLUGIN_ROOT" >&2; exit 2`, "sh", "$PATH; *", "${CLAUDE_PROJECT_DIR}/x",
	}})

	assert.Equal(t, "$PATH; *|"+in.Cwd+"/x|/plugin", out.Feedback)
}

func TestAHandlerMayAskForBash(t *testing.T) {
	out := run(t, input(t, TaskCreated), Handler{Command: "[[ a == a ]] && exit 2", Bash: true})
	assert.True(t, out.Blocked, out.Problems)
}

func TestHandlersRunTogetherAndAnswerInOrder(t *testing.T) {
	in := input(t, TaskCompleted)
	fifo(t, in.Cwd, "meet")
	out := run(t, in,
		Handler{Command: "cat meet >&2; exit 2", Timeout: timeout},
		Handler{Command: "echo first >meet; echo second >&2; exit 2", Timeout: timeout})
	assert.Equal(t, Outcome{Blocked: true, Feedback: "first\nsecond"}, out)
}

func TestOutputIsBoundedAndInputMayGoUnread(t *testing.T) {
	in := input(t, MessageSend)
	in.Message = strings.Repeat("x", 256<<10)
	out := run(t, in, Handler{Command: "yes | head -c 3000000; yes | head -c 3000000 >&2; echo the end >&2; exit 2"})
	assert.Less(t, len(out.Feedback), feedbackLimit+10)
	assert.True(t, strings.HasSuffix(out.Feedback, "the end"))
}

func TestATimeoutIsReported(t *testing.T) {
	out := run(t, input(t, TaskCreated), Handler{Command: "sleep 600", Timeout: 50 * time.Millisecond})
	assert.Equal(t, Outcome{Problems: []string{"TaskCreated hook `sleep 600` failed: timed out after 50ms"}}, out)
}

func TestCancellingKillsTheWholeGroup(t *testing.T) {
	in := input(t, TaskCreated)
	held := fifo(t, in.Cwd, "held")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan Outcome, 1)
	go func() { done <- Set{TaskCreated: {{Command: "trap '' TERM; sleep 600 >held & wait"}}}.Run(ctx, in) }()

	drain(t, held, cancel)

	assert.Contains(t, (<-done).Problems[0], "context canceled")
}

func TestABackgroundChildHoldingThePipesIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	out := run(t, input(t, TaskCreated), Handler{Command: `sleep 600 & echo "{\"systemMessage\":\"$!\"}"`})
	require.Len(t, out.Notes, 1)
	pid, err := strconv.Atoi(out.Notes[0])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL), "the child was still running")
	assert.Empty(t, out.Problems)
}

func TestAnAsyncHandlerOutlivesItsCaller(t *testing.T) {
	if dir := os.Getenv("HOOK_CALLER_DIR"); dir != "" {
		in := Input{Event: MessageSend, Cwd: dir, Message: strings.Repeat("x", 200<<10)}
		require.Zero(t, run(t, in, Handler{Command: "cat >report; exit 2", Async: true}))
		return
	}
	t.Parallel()
	dir := t.TempDir()
	report := fifo(t, dir, "report")
	caller := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	caller.Env = []string{"PATH=" + os.Getenv("PATH"), "HOOK_CALLER_DIR=" + dir, "GOCOVERDIR=" + dir}
	out, err := caller.CombinedOutput()
	require.NoError(t, err, string(out))

	var got Input
	require.NoError(t, json.Unmarshal([]byte(drain(t, report, func() {})), &got))
	assert.Len(t, got.Message, 200<<10)
}

func TestAnAsyncHandlerLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]Handler{
		"when it ends":      {Command: "echo ran"},
		"when it times out": {Command: "echo ran; sleep 600 & wait", Timeout: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			in := input(t, TaskCreated)
			held := fifo(t, in.Cwd, "held")
			seconds := strconv.Itoa(int(handler.timeout().Seconds()))
			cmd := handler.command(t.Context(), in, "/bin/sh", "-c", "exec >held;"+watchdog, "sh", seconds)
			require.NoError(t, cmd.Start())
			assert.Equal(t, "ran\n", drain(t, held, func() {}))
			_ = cmd.Wait()
		})
	}
}

func TestTheLogHasEachRunAndNothingPrivate(t *testing.T) {
	readLog := testkit.CaptureLog(t)
	in := input(t, MessageSend)
	in.Message, in.Env = "canary", append(in.Env, "API_KEY=canary")

	run(t, in, Handler{Command: "cat"}, Handler{Command: "echo canary >&2; exit 2"})

	log := readLog()
	assert.Regexp(t, `msg=hook event=MessageSend handler=1 async=false result=ok took=\d`, log)
	assert.Regexp(t, `msg=hook event=MessageSend handler=2 async=false result="exit status 2" took=\d`, log)
	assert.NotContains(t, log, "canary")
}
