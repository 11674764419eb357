package team

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"ciurma/internal/dirwatch"
	"ciurma/internal/statefile"
	"ciurma/internal/worktree/globs"
	"ciurma/tasks"
)

// A parsedTask is what one task file held. It is shared, and never changed.
type parsedTask struct {
	tasks.Task
	notes  Notes
	files  globs.Set
	damage error // why the file could not be read; only the ID is set then
}

// A taskIndex is every task file at one moment, in the order of their ids.
type taskIndex []*parsedTask

func (index taskIndex) search(id string) (i int, found bool) {
	return slices.BinarySearchFunc(index, id, func(t *parsedTask, id string) int { return compareIDs(t.ID, id) })
}

func compareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

// blocks reports whether a task holds up its dependents: it is unfinished or damaged.
func (index taskIndex) blocks(id string) bool {
	i, found := index.search(id)
	return found && index[i].Status != tasks.Completed
}

// describe adds to a task what the rest of the list means for it.
func (index taskIndex) describe(t *parsedTask, claims *fileClaims) Task {
	task := Task{Task: t.Task, Notes: t.notes}
	for _, id := range t.BlockedBy {
		if index.blocks(id) {
			task.Blockers = append(task.Blockers, id)
		}
	}
	if t.Status == tasks.Pending {
		task.WaitsFor = claims.holder(t.ID, t.files, t.Owner)
	}
	return task
}

// ready yields the tasks that match and can be started now. It does no work for
// those that the caller does not get to.
func (index taskIndex) ready(claims *fileClaims, match func(*parsedTask) bool) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for _, t := range index {
			if t.Status != tasks.Pending || !match(t) {
				continue
			}
			if task := index.describe(t, claims); task.Ready() && !yield(task) {
				return
			}
		}
	}
}

// taskCaches holds a *taskCache for each Team whose list this process has read.
var taskCaches sync.Map

// taskIndex reads the task list. It is as true as a reading of every file, but
// parses only those that have changed since this process last asked.
func (t Team) taskIndex() (taskIndex, error) {
	cache, found := taskCaches.Load(t)
	if !found {
		cache, _ = taskCaches.LoadOrStore(t, &taskCache{team: t, folder: dirwatch.New(t.tasksDir()), stale: map[string]bool{}})
	}
	return cache.(*taskCache).refresh()
}

// A taskCache keeps a team's index from one reading to the next.
type taskCache struct {
	team   Team
	folder *dirwatch.Folder

	mu    sync.Mutex
	index taskIndex
	stale map[string]bool // the ids of the tasks to read again
}

func (c *taskCache) refresh() (taskIndex, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	midChange, err := c.findStale()
	if err != nil {
		return nil, err
	}
	if len(c.stale) == 0 {
		return c.index, nil
	}
	ids, get := slices.SortedFunc(maps.Keys(c.stale), compareIDs), c.team.taskFiles().Get
	if midChange {
		get = readAhead(c.team.taskFiles())
	}
	c.index, c.stale = slices.Clone(c.index), map[string]bool{} // earlier callers still have the old index
	for _, id := range ids {
		file, err := get(id)
		notes := notesOf(file)
		switch {
		case errors.Is(err, tasks.ErrNotFound):
			c.remove(id)
		case err != nil:
			c.put(&parsedTask{Task: tasks.Task{ID: id}, damage: err})
			c.stale[id] = true // the cause may pass while the file stays as it is
		default:
			c.put(&parsedTask{Task: file, notes: notes, files: globs.Compile(notes.Files)})
			if midChange { // the journal may go while the file stays as it is
				c.stale[id] = true
			}
		}
	}
	return c.index, nil
}

// readAhead returns files.Get for a caller who wants every task. Get itself
// would parse the journal for each of them.
func readAhead(files *tasks.List) func(id string) (tasks.Task, error) {
	all, _ := files.All() // Get reports what could not be read
	return func(id string) (tasks.Task, error) {
		if i, found := slices.BinarySearchFunc(all.Tasks, id, func(t tasks.Task, id string) int { return compareIDs(t.ID, id) }); found {
			return all.Tasks[i], nil
		}
		return files.Get(id)
	}
}

// findStale notes the tasks to read again, and reports whether there is a journal.
func (c *taskCache) findStale() (midChange bool, err error) {
	// While there is a journal, a task can read differently though its own file has not changed.
	switch _, err := statefile.ReadRaw(c.team.taskJournal(), maxFile); {
	case err == nil:
		midChange = true
		for _, t := range c.index {
			c.stale[t.ID] = true
		}
	case !errors.Is(err, fs.ErrNotExist):
		return false, fmt.Errorf("read the task journal: %w", err)
	}
	names, err := c.folder.Changed()
	if err != nil {
		return false, fmt.Errorf("list tasks: %w", err)
	}
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok {
			c.stale[id] = true
		}
	}
	return midChange, nil
}

func (c *taskCache) put(t *parsedTask) {
	if i, found := c.index.search(t.ID); found {
		c.index[i] = t
	} else {
		c.index = slices.Insert(c.index, i, t)
	}
}

func (c *taskCache) remove(id string) {
	if i, found := c.index.search(id); found {
		c.index = slices.Delete(c.index, i, i+1)
	}
}
