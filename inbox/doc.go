// Package inbox is one member's mailbox file, in the format and under the lock
// protocol of Claude Code's agent teams.
//
// Once Send returns nil the message survives a crash of the sender or the
// reader. A reader that dies before Ack sees it again, under the same ID.
// Messages come out in the order they went in. A damaged file gives up every
// whole entry in it, and is copied aside before it is replaced.
//
// Any number of goroutines and processes may use one inbox, also beside a
// running team of ciurma's or Claude Code's. The caller needs no lock, and may
// hold any of its own. A writer that is killed holds up Claude Code and
// ciurma's first release for ten seconds, and any other hardly at all.
//
// Keep Ack's callback short, since it runs with the inbox locked. Claude Code
// gives up a send after less than a second, and breaks a lock that is ten
// seconds old. A change here fails if one holder keeps it waiting for twelve.
//
// Only a member's own reader should Ack its messages. Network filesystems are
// not supported.
package inbox
