package fakeit2_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/testkit"
	"ciurma/internal/testkit/fakeit2"
)

func TestASessionIsAShellOnATerminal(t *testing.T) {
	w := testkit.NewWorld(t)
	app := fakeit2.Start(t, fakeit2.Options{Env: w.Env, Cols: 81, Rows: 24})
	out, err := w.Command(app.Program(), "session", "split", "-v", "-s", app.First()).Output()
	require.NoError(t, err)
	id := app.Sessions()[1].ID
	assert.Equal(t, "Created new pane: "+id+"\n", string(out))

	require.NoError(t, w.Command(app.Program(), "session", "run", "-s", id, "--", "echo $(stty size) $ITERM_SESSION_ID").Run())
	w.Await("the shell to answer", func() bool { return strings.Contains(app.Output(id), "24 40 w0t0p0:"+id) })

	app.Type(id, "exit\r")
	w.Await("the session to go", func() bool { return len(app.Sessions()) == 1 })
	assert.Len(t, app.Calls(), 2)
}

func TestEachFlavorHasItsOwnErrors(t *testing.T) {
	const gone = "0A1B2C3D-0000-4000-8000-00000000ABCD"
	for flavor, want := range map[fakeit2.Flavor]string{
		fakeit2.Python: "Error: Session '" + gone + "' not found\n",
		fakeit2.Swift:  "Error: Session not found\n",
	} {
		w := testkit.NewWorld(t)
		app := fakeit2.Start(t, fakeit2.Options{Env: w.Env, Flavor: flavor})
		var stderr strings.Builder
		cmd := w.Command(app.Program(), "session", "close", "-f", "-s", gone)
		cmd.Stderr = &stderr
		assert.EqualError(t, cmd.Run(), "exit status 3")
		assert.Equal(t, want, stderr.String())
	}
}
