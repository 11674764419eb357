package lead

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ciurma/internal/popup"
	"ciurma/internal/rundir"
	"ciurma/internal/team"
	"ciurma/panes"
	"ciurma/supervisor/internal/runner"
)

// A slowPopup is a terminal whose popup opens and closes when the test says.
type slowPopup struct {
	*machine
	launch chan runner.LaunchFile
	closed chan error
}

func (p slowPopup) Cover(_ context.Context, _ panes.Pane, argv []string) (<-chan error, error) {
	p.launch <- runner.LaunchFile(argv[len(argv)-1])
	return p.closed, nil
}

// A runner keeps what is typed from its agent until it has the answer.
func TestTheBoardKeyIsAnsweredOnceThePopupHasTheKeyboard(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		terminal := slowPopup{r.machine, make(chan runner.LaunchFile, 1), make(chan error)}
		defer close(terminal.closed)
		r.terminal = terminal
		r.start()
		r.s.board.dir = rundir.Dir(t.TempDir())
		r.spawn("ada")

		answered := make(chan error, 1)
		go func() { answered <- r.s.boardKeyInPane("ada") }()
		r.wait(time.Second)
		require.Empty(t, answered)

		var board popup.Board
		require.NoError(t, (<-terminal.launch).Take(&board))
		require.NoError(t, <-answered)
		assert.Subset(t, board.Env, []string{EnvViewed + "=ada", team.EnvHome + "=" + r.Root})
	})
}
