package cli

import (
	"runtime"
	"runtime/debug"
)

// release is set by the Makefile, with -ldflags -X.
var release string

func version() string {
	name := release
	if name == "" {
		name = "devel"
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
			name = info.Main.Version
		}
	}
	return name + " (" + runtime.GOOS + "/" + runtime.GOARCH + ", " + runtime.Version() + ")"
}
