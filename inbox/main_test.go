package inbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile/crashtest"
)

func TestMain(m *testing.M) {
	crashtest.Main(m, crashtest.Roles{
		"sender": func(args []string) error { return sendForever(args[0], args[1]) },
		"reader": func(args []string) error { return readForever(args[0]) },
		"burst":  func(args []string) error { return sendBurst(boxIn(args[0])) },
		"half-ack": func(args []string) error {
			_, err := boxIn(args[0]).Ack(args[1:], func([]Message) error { return crashtest.Pause() })
			return err
		},
		"send-on-full-disk": func(args []string) error { return errors.Join(crashtest.FillDisk(16), sendOne(args[0])) },
		"send-as-a-user":    func(args []string) error { return errors.Join(crashtest.DropRoot(), sendOne(args[0])) },
	})
}

func sendOne(dir string) error {
	_, err := boxIn(dir).Send(NewMessage("child", "hello"))
	return err
}

func boxIn(dir string) *Box {
	return New(filepath.Join(dir, "bob.json"), filepath.Join(dir, "aside"))
}

func boxWith(t *testing.T, content string) *Box {
	t.Helper()
	box := boxIn(t.TempDir())
	save(t, box, content)
	return box
}

func save(t require.TestingT, box *Box, content string) {
	require.NoError(t, os.WriteFile(box.path, []byte(content), 0o644))
}

func contentOf(t require.TestingT, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// bare is the least that an outside program may write.
func bare(text string) string {
	return fmt.Sprintf(`{"from":"script","text":%q,"timestamp":"now"}`, text)
}

func array(entries ...string) string {
	return "[" + strings.Join(entries, ",") + "]"
}

func peek(t require.TestingT, box *Box) []Message {
	msgs, _, err := box.Peek()
	require.NoError(t, err)
	return msgs
}

func send(t require.TestingT, box *Box, msgs ...Message) Report {
	report, err := box.Send(msgs...)
	require.NoError(t, err)
	return report
}

func ack(t require.TestingT, box *Box, ids ...string) Report {
	report, err := box.Ack(ids, nil)
	require.NoError(t, err)
	return report
}

func textsOf(msgs []Message) (texts []string) {
	for _, m := range msgs {
		texts = append(texts, m.Text)
	}
	return texts
}

func idsOf(msgs []Message) (ids []string) {
	for _, m := range msgs {
		ids = append(ids, m.ID)
	}
	return ids
}
