package testkit

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScriptCommands(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams("testdata/script"))
}
