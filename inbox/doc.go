// Package inbox is one member's mailbox file, in the format and under the lock
// protocol of Claude Code's agent teams.
//
// Once Send returns nil the message survives a crash of the sender or the
// reader. A reader that dies before Ack sees it again, under the same ID.
// Messages come out in the order they went in. A damaged file gives up every
// whole entry in it, and is copied aside before it is replaced.
//
// Callers of Send, Ack and Repair must hold one flock that all writers using
// this package share. Those methods then take the lock that other programs
// honour. Peek needs no lock. Network filesystems are not supported.
package inbox
