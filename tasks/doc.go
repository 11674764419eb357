// Package tasks is one team's task list: a folder with a file per task, in the
// format and under the lock protocol of Claude Code's agent teams.
//
// Of any number of racing claims one wins. IDs are never reused. A change that
// breaks a rule writes nothing. A change that spans several files takes effect
// with the write of the task it is about; if its process dies after that, every
// List with the same journal sees it whole, and finishes it on disk with its
// next change. A damaged file hides no other task and keeps its dependents blocked.
//
// Any number of goroutines and processes may use one list, also beside a
// running team of ciurma's or Claude Code's. The caller needs no lock, and may
// hold any of its own. A writer that is killed holds up Claude Code and
// ciurma's first release for ten seconds, and any other hardly at all.
//
// Keep callbacks short, since they run with the list locked. Claude Code gives
// up a change after three seconds, and breaks a lock that is ten seconds old. A
// change here fails if one holder keeps it waiting for twelve.
//
// Claude Code and ciurma's first release lock one task at a time. If one of
// them changes a dependency at the same moment as this package, a cycle can go
// unnoticed or a Blocks list be left stale. A team's hooks, and its rules about
// who may do what, do not apply here. Network filesystems are not supported.
package tasks
