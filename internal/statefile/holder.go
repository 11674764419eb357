package statefile

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"ciurma/internal/proc"
)

// signatureSize is fixed, so that signing never changes a lock file's size twice.
const signatureSize = 48

// signAsHolder writes in a lock file which process holds it and since when,
// until erase is called. A failure costs only the holder's name in an error.
func signAsHolder(file *os.File) (erase func()) {
	write := func(text string) { _, _ = file.WriteAt(fmt.Appendf(nil, "%-*s\n", signatureSize-1, text), 0) }
	write(fmt.Sprint(os.Getpid(), time.Now().UnixNano()))
	return func() { write("") }
}

func readSignature(path string) string {
	signature, _ := ReadRaw(path, signatureSize) // One that cannot be read names nobody.
	return strings.TrimSpace(string(signature))
}

// holderPID returns the process that holds a lock of Locked's, or 0 if that is
// not known. Where the kernel does not tell, it is the holder's own word, so it
// is for the user to read and never a reason to end a process.
func holderPID(path string) int {
	var signed int
	_, _ = fmt.Sscan(readSignature(path), &signed)
	return cmp.Or(proc.FlockHolder(path), signed)
}

// Holder names, for the user, the process that holds a lock.
func Holder(path string) string {
	if pid := holderPID(path); pid != 0 && proc.Exists(pid) {
		return proc.Describe(pid)
	}
	return "another process"
}

func gaveUp(cause error, path string) error {
	return fmt.Errorf("%w, while %s held it", cause, Holder(path))
}

func heldTooLong(path string) error {
	return fmt.Errorf("%s has held it for over %v: resume or end that process, and try again", Holder(path), lockTimeout)
}

// Stuck reports whether a lock that is meant to be held for an instant has a
// holder that is suspended, or that has had it for seconds.
func Stuck(path string) bool {
	const tooLong, timeToSign = 2 * time.Second, 100 * time.Millisecond
	// Each holder touches the file, so an old one is a long hold, or one that has only just begun.
	heldAndOld := func() bool {
		held, _ := IsHeld(path) // One that cannot be asked holds up nobody.
		info, err := os.Stat(path)
		return held && err == nil && time.Since(info.ModTime()) > tooLong
	}
	if proc.Suspended(proc.FlockHolder(path)) {
		return true
	}
	if !heldAndOld() {
		return false
	}
	time.Sleep(timeToSign)
	return heldAndOld()
}
