// Package tasks is one team's task list: a folder with a file per task, in the
// format and under the lock protocol of Claude Code's agent teams.
//
// Of any number of racing claims one wins. IDs are never reused. A change that
// breaks a rule writes nothing. A change that spans several files takes effect
// with the write of the task it is about; if its process dies after that,
// readers see it whole, and the next change finishes it on disk. A damaged file
// hides no other task and keeps its dependents blocked.
//
// Callers of Reserve, Create, Update, Claim, Delete and Repair must hold one
// flock that all writers using this package share. Those methods then take the
// locks that other programs honour. Reading needs no lock. Network filesystems
// are not supported.
package tasks
