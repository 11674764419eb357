// Package statefile reads, replaces and locks the small files that several
// processes share.
//
// A file is replaced in one step, so a reader sees the old content or the new,
// whenever the writer dies. A lock dies with its holder. Network filesystems
// are not supported.
package statefile
