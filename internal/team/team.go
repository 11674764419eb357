// Package team is a team on disk, and its rules: who is in it, who may do
// what, and how messages and tasks change.
//
// The files are the truth, so everything here works while the supervisor is
// down. Each change runs its hooks first, then takes the team's one lock,
// checks again that team and member still exist, and writes.
package team

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"ciurma/inbox"
	"ciurma/internal/bell"
	"ciurma/internal/platform"
	"ciurma/internal/statefile"
	"ciurma/tasks"
)

// maxFile bounds each of our own files, and config.json with its prompts.
const maxFile = 32 << 20

// A Team names one team's files. It holds no state, so it is never stale.
type Team struct {
	Root string `json:"root"`
	Name string `json:"name"`
}

// Root returns the folder under which teams are kept.
func Root() (string, error) {
	if root := cmp.Or(os.Getenv(EnvHome), os.Getenv("CLAUDE_CONFIG_DIR")); root != "" {
		return filepath.Abs(root)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("there is no home folder to keep teams in: set HOME or " + EnvHome)
	}
	return filepath.Join(home, ".claude"), nil
}

// The folders that Claude Code reads too.
func (t Team) sharedDir() string  { return filepath.Join(t.Root, "teams", t.Name) }
func (t Team) configFile() string { return filepath.Join(t.sharedDir(), "config.json") }
func (t Team) tasksDir() string   { return filepath.Join(t.Root, "tasks", t.Name) }

// InboxDir is the folder of the members' inbox files.
func (t Team) InboxDir() string { return filepath.Join(t.sharedDir(), "inboxes") }

// privatePath returns a path in the folder that is ciurma's alone.
func (t Team) privatePath(elem ...string) string {
	return filepath.Join(t.Root, "ciurma", t.Name, filepath.Join(elem...))
}

func (t Team) memberDir(name string) string { return t.privatePath("members", name) }

func (t Team) memberFile(name, file string) string { return t.privatePath("members", name, file) }

// OutputFile is where a member's terminal output is logged.
func (t Team) OutputFile(name string) string { return t.memberFile(name, outputName) }

const outputName = "output"

// BinDir holds the team's own ciurma, which an upgrade leaves alone.
func (t Team) BinDir() string { return t.privatePath("bin") }

// BriefingDir holds the system prompts that members share, while the team runs.
func (t Team) BriefingDir() string { return t.privatePath("briefings") }

func (t Team) inboxFile(name string) string { return filepath.Join(t.InboxDir(), name+".json") }

func (t Team) inbox(name string) *inbox.Box { return t.inboxAt(t.inboxFile(name)) }

func (t Team) inboxAt(path string) *inbox.Box {
	return statefile.InTeam(inbox.New(path, t.privatePath("damaged")))
}

func (t Team) taskFiles() *tasks.List {
	return statefile.InTeam(tasks.New(t.tasksDir(), t.taskJournal()))
}

// inboxWithin is inbox for a change that waits for no lock once ctx has ended.
func (t Team) inboxWithin(ctx context.Context, name string) *inbox.Box {
	return statefile.Within(ctx, t.inbox(name))
}

// tasksWithin is the same for taskFiles.
func (t Team) tasksWithin(ctx context.Context) *tasks.List {
	return statefile.Within(ctx, t.taskFiles())
}

func (t Team) taskJournal() string { return t.privatePath("tasks.journal") }

// LockFile is the team's one lock, which every change holds.
func (t Team) LockFile() string { return t.privatePath("lock") }

// locked is lockedWithin for a change of ciurma's own, which only a holder that is stuck cuts short.
func (t Team) locked(fn func() error) error { return t.lockedWithin(context.Background(), fn) }

// lockedWithin runs fn under the team's lock, unless ctx ends while it waits for
// that. No subprocess may run inside it.
func (t Team) lockedWithin(ctx context.Context, fn func() error) error {
	if err := os.MkdirAll(t.privatePath(), 0o700); err != nil {
		return err
	}
	return statefile.Locked(ctx, t.LockFile(), fn)
}

// Changed tells those who watch the team to look again.
func (t Team) Changed() { bell.Ring(t.privatePath("bell")) }

// Wake tells the reader of a member's inbox to look again.
func (t Team) Wake(name string) { bell.Ring(t.memberFile(name, "bell")) }

func (t Team) tasksChanged() { bell.Ring(t.privatePath("tasks.bell")) }

// Watch receives after any change to the team, until ctx is done.
func (t Team) Watch(ctx context.Context) <-chan struct{} {
	if meta, err := t.Meta(); err == nil && meta.External {
		return bell.WatchFolders(ctx, t.sharedDir(), t.InboxDir(), t.tasksDir())
	}
	return bell.Watch(ctx, t.privatePath("bell"), t.privatePath("tasks.bell"))
}

// WatchFolders receives after what no bell announces: mail from other programs,
// and the loss of the team's files.
func (t Team) WatchFolders(ctx context.Context) <-chan struct{} {
	return bell.WatchFolders(ctx, t.watchedFolders(platform.Mac)...)
}

// watchedFolders leaves out tasks/ on macOS, where a watch costs a descriptor for
// each entry, and Claude Code leaves one there for every session. The loss of
// the team's tasks is then seen at the next change or recheck.
func (t Team) watchedFolders(onMac bool) []string {
	folders := []string{t.InboxDir(), t.sharedDir(), t.privatePath()}
	if !onMac {
		folders = append(folders, filepath.Dir(t.tasksDir()))
	}
	return folders
}

// WatchTasks receives after a change to the task list.
func (t Team) WatchTasks(ctx context.Context) <-chan struct{} {
	return bell.Watch(ctx, t.privatePath("tasks.bell"))
}

// watchMember receives when there may be mail or news for one member.
func (t Team) watchMember(ctx context.Context, name string) <-chan struct{} {
	return bell.Watch(ctx, t.memberFile(name, "bell"))
}

// WatchAsRunner receives when there may be mail or news for a member's runner, which counts on the
// supervisor to ring again for mail that it has missed. It also receives after
// a change to any of the runner's own paths.
func (t Team) WatchAsRunner(ctx context.Context, name string, own []string) <-chan struct{} {
	t.Wake(name) // which makes the file
	return bell.WatchIdly(ctx, append([]string{t.memberFile(name, "bell")}, own...)...)
}
