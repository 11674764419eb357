//go:build likemac

package proc

// This file answers from /proc as the kernel of macOS would.

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"
)

// systemFolders hold the programs that stand for Apple's own.
var systemFolders = []string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/", "/usr/libexec/"}

func lookup(pid int) (process, bool) {
	p, ok := readStat(pid)
	p.name, _, _ = strings.Cut(p.name, ": ") // tmux cannot rename itself there
	p.waiting = false
	if p.zombie {
		p.session = 0
	}
	return p, ok
}

// argumentBlock imitates kern.procargs2, which is refused for another user's process.
func argumentBlock(pid int) []byte {
	dir := "/proc/" + strconv.Itoa(pid)
	program, err := os.Readlink(dir + "/exe")
	if err != nil {
		return nil
	}
	args, _ := os.ReadFile(dir + "/cmdline")
	count := binary.NativeEndian.AppendUint32(nil, uint32(bytes.Count(args, []byte{0})))
	block := slices.Concat(count, []byte(program+"\x00\x00"), args)
	if slices.ContainsFunc(systemFolders, func(folder string) bool { return strings.HasPrefix(program, folder) }) {
		return block
	}
	env, _ := os.ReadFile(dir + "/environ")
	return append(block, env...)
}
