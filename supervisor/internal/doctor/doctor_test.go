package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/testkit"
	"ciurma/supervisor/internal/startup"
)

func TestGitMustBeRecent(t *testing.T) {
	w := testkit.NewWorld(t)
	for version, want := range map[string]Level{"1.8.3.1": Warn, "2.37.7": Warn, "2.38.0": OK, "3.0.0": OK} {
		w.WriteFile(version+"/git", "#!/bin/sh\necho git version "+version+"\n")
		c := checker{Options: startup.Options{Dir: w.Dir, Env: []string{"PATH=" + w.Dir + "/" + version}}, ctx: t.Context()}
		c.git()
		assert.Equal(t, want, c.findings[0].Level, version)
	}
}
