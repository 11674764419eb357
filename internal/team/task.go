package team

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/statefile"
	"ciurma/tasks"
)

// notesKey is where in a task's metadata our own fields go.
const notesKey = "ciurma"

// Notes are ciurma's own fields of a task.
type Notes struct {
	Creator string   `json:"creator,omitempty"`
	Editors []string `json:"editors,omitempty"` // the others who have changed its words
	Turn    int      `json:"turn,omitempty"`    // the number of the creator's turn in which it made the task
	Run     bool     `json:"run,omitempty"`     // true if it has a command, which Team.Command reads
	Files   []string `json:"files,omitempty"`
	Failure string   `json:"failure,omitempty"` // keeps the task from being offered until it is released
	Commit  string   `json:"commit,omitempty"`  // where its owner's worktree stood when it was completed
	Repo    string   `json:"repo,omitempty"`    // the git folder that has that commit, unless it is the team's
	Merged  []string `json:"merged,omitempty"`  // the commits that its claim merged into that worktree
	Result  Result   `json:"result,omitzero"`
	Kept    bool     `json:"kept,omitempty"` // true if it was given to its owner's name before that was spawned

	Releases   int    `json:"releases,omitempty"`
	ReleasedBy string `json:"releasedBy,omitempty"`
	LastOwner  string `json:"lastOwner,omitempty"` // who had it until it failed, or until they left
}

func notesOf(t tasks.Task) Notes {
	var n Notes
	_ = json.Unmarshal(t.Metadata[notesKey], &n) // a task from outside has none
	return n
}

func annotate(t *tasks.Task, change func(*Notes)) {
	n := notesOf(*t)
	change(&n)
	data, _ := json.Marshal(n) // strings, numbers and flags always encode
	if t.Metadata = maps.Clone(t.Metadata); t.Metadata == nil {
		t.Metadata = map[string]json.RawMessage{}
	}
	t.Metadata[notesKey] = data
}

// A Task is a task file, and what the rest of the list means for it.
type Task struct {
	tasks.Task
	Notes    Notes
	Blockers []string    // the unfinished tasks that it comes after
	WaitsFor *FileHolder // the running task that has its files
	Results  Results     // filled in by whoever shows the task, from Actor.ResultsFor
}

// A FileHolder is a task in progress whose files overlap another's.
type FileHolder struct {
	ID    string `json:"task"`
	Owner string `json:"owner"`
}

// MarshalJSON gives the task file's object, and whether the task must wait. In place
// of the stored result it has the Results, which are for one reader.
func (t Task) MarshalJSON() ([]byte, error) {
	if t.Notes.Result != (Result{}) {
		annotate(&t.Task, func(n *Notes) { n.Result = Result{} })
	}
	file, err := t.Task.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var added struct {
		Blocked        bool          `json:"blocked"`
		WaitsFor       *FileHolder   `json:"waitsFor,omitempty"`
		Result         ShownResult   `json:"result,omitzero"`
		BlockerResults []ShownResult `json:"blockerResults,omitempty"`
	}
	rest, err := statefile.Decode(file, &added)
	if err != nil {
		return nil, err
	}
	added.Blocked, added.WaitsFor, added.Result, added.BlockerResults = t.Blocked(), t.WaitsFor, t.Results.Own, t.Results.Blockers
	return statefile.Encode(&added, rest)
}

// Blocked reports whether a pending task has to wait for another.
func (t Task) Blocked() bool {
	return t.Status == tasks.Pending && (len(t.Blockers) > 0 || t.WaitsFor != nil)
}

// Ready reports whether the task can be started now.
func (t Task) Ready() bool {
	return t.Status == tasks.Pending && !t.Blocked() && t.Notes.Failure == ""
}

// Open reports whether the task's owner could be working on it now.
func (t Task) Open() bool { return t.Status == tasks.InProgress || t.Ready() }

// WhyNotReady says in a few words why a pending task is not ready.
func (t Task) WhyNotReady() string {
	switch {
	case t.Status != tasks.Pending:
		return ""
	case t.Notes.Failure != "":
		cause, _, _ := strings.Cut(t.Notes.Failure, "\n")
		return "failed: " + cause
	case len(t.Blockers) > 0:
		return "blocked by " + strings.Join(t.Blockers, ", ")
	case t.WaitsFor != nil:
		return fmt.Sprintf("waits for %s, whose task %s has its files", t.WaitsFor.Owner, t.WaitsFor.ID)
	}
	return ""
}

// A TaskList is all of a team's tasks at one moment.
type TaskList struct {
	Tasks   []Task
	Damaged []error
}

// Tasks reads the task list. The slices and maps inside each task are shared
// with later readings, and must not be changed.
func (t Team) Tasks() (TaskList, error) {
	index, err := t.taskIndex()
	list, claims := TaskList{Tasks: make([]Task, 0, len(index))}, t.fileClaims(index)
	for _, task := range index {
		if task.damage != nil {
			list.Damaged = append(list.Damaged, task.damage)
		} else {
			list.Tasks = append(list.Tasks, index.describe(task, claims))
		}
	}
	return list, err
}

// Rest is how long a watcher should leave between two readings of the list. It
// grows with the list, so that the watcher's share of a core does not.
func (l TaskList) Rest() time.Duration { return time.Duration(len(l.Tasks)) * 100 * time.Microsecond }

// Task reads one task.
func (t Team) Task(id string) (Task, error) {
	file, err := t.taskFiles().Get(id)
	if err != nil {
		return Task{}, err
	}
	task := Task{Task: file, Notes: notesOf(file), Blockers: t.taskFiles().Blockers(file)}
	if task.Status == tasks.Pending {
		task.WaitsFor, _, err = t.fileHolder(file, task.Owner)
	}
	return task, err
}

// Where returns the tasks that match.
func (l TaskList) Where(match func(Task) bool) (found []Task) {
	for _, t := range l.Tasks {
		if match(t) {
			found = append(found, t)
		}
	}
	return found
}

// Current returns the id of a task that the member has in progress, if any.
func (l TaskList) Current(name string) string {
	for _, t := range l.Tasks {
		if t.Owner == name && t.Status == tasks.InProgress {
			return t.ID
		}
	}
	return ""
}

// Progress counts a list's tasks.
type Progress struct {
	Total      int `json:"total"`
	Completed  int `json:"completed"`
	InProgress int `json:"inProgress"`
	Failed     int `json:"failed"`
}

// Progress counts the tasks. A damaged one counts as not completed.
func (l TaskList) Progress() Progress {
	p := Progress{Total: len(l.Tasks) + len(l.Damaged)}
	for _, t := range l.Tasks {
		switch {
		case t.Status == tasks.Completed:
			p.Completed++
		case t.Status == tasks.InProgress:
			p.InProgress++
		case t.Notes.Failure != "":
			p.Failed++
		}
	}
	return p
}

func (p Progress) String() string {
	text := fmt.Sprintf("%d/%d tasks done", p.Completed, p.Total)
	if p.Failed > 0 {
		text += fmt.Sprintf(", %d failed", p.Failed)
	}
	return text
}

// Command returns what a worker runs for a task. It is kept apart from the
// task file, which any agent may write.
func (t Team) Command(task Task) (string, error) {
	if !task.Notes.Run {
		return "", nil
	}
	data, err := os.ReadFile(t.commandFile(task.ID))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("task %s has no command on record: give it one with 'ciurma task update %[1]s --run CMD'", task.ID)
	}
	return string(data), err
}

func (t Team) commandFile(id string) string { return t.privatePath("commands", id) }

// setCommand stores a task's command. The caller holds the lock.
func (t Team) setCommand(id, command string) error {
	if err := os.MkdirAll(t.privatePath("commands"), 0o700); err != nil {
		return err
	}
	return statefile.Write(t.commandFile(id), []byte(command))
}

// removeCommand removes a command that no task has any more. The change that
// this follows is made, so a failure here is not the caller's.
func (t Team) removeCommand(id string) {
	diag.Ignore("remove a task's command", os.RemoveAll(t.commandFile(id)))
}
