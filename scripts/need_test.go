package scripts

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
)

func TestNeed(t *testing.T) {
	const root, user, echo = "echo 0", "echo 1000", `echo "ran ${0##*/} $*"`
	type programs map[string]string
	for name, tt := range map[string]struct {
		machine programs
		want    string
		fails   bool
	}{
		"nothing is missing": {machine: programs{"tmux": "", "cc": ""}, want: `^$`},
		"only what is missing": {
			machine: programs{"id": root, "apt-get": echo, "tmux": ""},
			want:    `(?s)^Missing: cc\. Installing.*ran apt-get update.*ran apt-get install .* gcc libc6-dev\n$`,
		},
		"through sudo": {
			machine: programs{"id": user, "apk": echo, "sudo": `[ "$1" = -n ] || "$@"`},
			want:    `with: sudo apk .*\nran apk add tmux gcc musl-dev`,
		},
		"brew needs no sudo": {machine: programs{"id": user, "brew": echo, "cc": ""}, want: `ran brew install tmux`},
		"sudo has nobody to ask": {
			machine: programs{"id": user, "dnf": echo, "sudo": "exit 1"},
			want:    `^Missing: tmux cc\. Run this, then try again:\n  sudo dnf install -y tmux gcc\n$`,
			fails:   true,
		},
		"the installation fails": {machine: programs{"id": root, "pacman": "exit 1"}, want: `Could not install tmux cc`, fails: true},
		"no package manager":     {machine: programs{"id": root}, want: `install by hand`, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need, err := filepath.Abs("need.sh")
			require.NoError(t, err)
			w := testkit.NewWorld(t)
			w.WriteFile("sh", "#!/bin/sh\nexec /bin/sh \"$@\"")
			for program, body := range tt.machine {
				w.WriteFile(program, "#!/bin/sh\n"+body)
			}
			w.Setenv("PATH", w.Dir)

			out, err := w.Command(need, "tmux", "cc").CombinedOutput()

			assert.Regexp(t, tt.want, string(out))
			if tt.fails {
				assert.ErrorAs(t, err, new(*exec.ExitError))
			} else {
				assert.NoError(t, err)
			}
		})
	}
}
