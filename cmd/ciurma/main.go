// Command ciurma runs a team of coding agents, each in a pane of its own.
package main

import (
	"os"

	"ciurma/cmd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
