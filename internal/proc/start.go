package proc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Start is cmd.Start with an error that names the cause. The kernel gives only
// a number, which for a missing folder or interpreter seems to blame the program.
func Start(cmd *exec.Cmd) error {
	err := cmd.Start()
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err
	}
	if err := unix.Access(cmp.Or(cmd.Dir, "/"), unix.X_OK); err != nil {
		return fmt.Errorf("cannot enter the folder %s: %w", cmd.Dir, err)
	}
	if err := CheckExecutable(cmd.Path); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w%s", cmd.Path, errno, likelyCause(cmd, errno))
}

// CheckExecutable says why the file at path may not be run, if it may not.
func CheckExecutable(path string) error {
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot run %s: %w", path, pathErr.Err)
	}
	switch {
	case info.IsDir():
		return fmt.Errorf("cannot run %s: it is a folder", path)
	case MountedNoExec(path):
		return fmt.Errorf("cannot run %s: its disk is mounted noexec, so move it to another", path)
	case unix.Access(path, unix.X_OK) != nil:
		return fmt.Errorf("cannot run %s: it is not executable (see chmod +x)", path)
	}
	return nil
}

// likelyCause explains why a file that may be run did not start, to follow errno's own words.
func likelyCause(cmd *exec.Cmd, errno syscall.Errno) string {
	switch interpreter := interpreterOf(cmd.Path); {
	case errno == syscall.E2BIG:
		return ": the arguments and the environment are too large, and the largest is " + largest(cmd)
	case interpreter != "" && CheckExecutable(interpreter) != nil:
		return fmt.Sprintf(": its #! line names %q, which cannot be run", interpreter)
	case errno == syscall.ENOEXEC:
		return ": it is a script with no #! line, or a program for another kind of machine"
	case errno == syscall.ENOENT:
		return ": it needs a loader that this system does not have"
	}
	return ""
}

// interpreterOf returns the program that a script's first line names, or "".
func interpreterOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start := make([]byte, 256)
	n, _ := file.Read(start) // what cannot be read names none
	line, isScript := bytes.CutPrefix(start[:n], []byte("#!"))
	// To the kernel, the carriage return of a Windows line ending is part of the name.
	words := bytes.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n", r) })
	if !isScript || len(words) == 0 {
		return ""
	}
	return string(words[0])
}

// largest names the longest variable or argument, and shows none of its value.
func largest(cmd *exec.Cmd) string {
	longest := func(all []string) string {
		return slices.MaxFunc(append([]string{""}, all...), func(a, b string) int { return len(a) - len(b) })
	}
	variable, arg := longest(cmd.Environ()), longest(cmd.Args)
	if len(arg) > len(variable) {
		return fmt.Sprintf("an argument of %d bytes", len(arg))
	}
	name, value, _ := strings.Cut(variable, "=")
	return fmt.Sprintf("$%s, of %d bytes", name, len(value))
}
