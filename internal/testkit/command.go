package testkit

import (
	"os/exec"
	"slices"
)

// Command prepares a program from the world's PATH to run in Dir with Env. As
// with exec.Command, a program that is not there is an error at Start.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	path, err := lookPath(name, w.Getenv("PATH"))
	return &exec.Cmd{
		Path: path,
		Args: append([]string{name}, args...),
		Dir:  w.Dir,
		Env:  slices.Clone(w.Env),
		Err:  err,
	}
}
