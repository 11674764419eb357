package fakeit2

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// clientText is it2: a script, so that nothing has to be built. It leaves its cookie
// and arguments in a file, announces itself on one FIFO and waits on another.
const clientText = `#!/bin/sh
PATH=/usr/bin:/bin
[ %[2]g = 0 ] || sleep %[2]g
call=$(mktemp -d %[1]q/call.XXXXXX) && mkfifo "$call/done" || exit 1
printf '%%s\0' "$ITERM2_COOKIE" "$@" >"$call/args"
exec 3<>"$call/done"
echo "$call" 1<>%[1]q/calls
read -r code stream <&3
cat "$call/text" >&"$stream"
exit "$code"
`

// listen answers calls, one at a time, until stop is called.
func (a *App) listen() (stop func(), err error) {
	fifo := filepath.Join(a.dir, "calls")
	if err := errors.Join(syscall.Mkfifo(fifo, 0o600), a.install()); err != nil {
		return nil, err
	}
	calls, err := os.OpenFile(fifo, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for lines := bufio.NewScanner(calls); lines.Scan() && lines.Text() != ""; {
			a.answer(lines.Text())
		}
	}()
	return func() {
		_ = os.Remove(a.Program())
		fmt.Fprintln(calls)
		<-done
		calls.Close()
	}, nil
}

func (a *App) install() error {
	if err := os.Mkdir(filepath.Dir(a.Program()), 0o700); err != nil {
		return err
	}
	// A child forked while the file is open for writing would make it "busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(a.Program(), fmt.Appendf(nil, clientText, a.dir, a.options.CallTime.Seconds()), 0o700)
}

// answer ignores errors, which mean that the caller has been killed.
func (a *App) answer(call string) {
	args, _ := os.ReadFile(filepath.Join(call, "args"))
	cookie, line, _ := strings.Cut(strings.TrimSuffix(string(args), "\x00"), "\x00")
	r, ok := a.handle(cookie, strings.Split(line, "\x00"))
	if !ok {
		return
	}
	stream := 1
	if r.code != 0 {
		stream = 2
	}
	if r.text != "" {
		r.text += "\n"
	}
	_ = os.WriteFile(filepath.Join(call, "text"), []byte(r.text), 0o600)
	if done, err := os.OpenFile(filepath.Join(call, "done"), os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		fmt.Fprintln(done, r.code, stream)
		done.Close()
	}
}
