// Command manual writes what is derived from ciurma's tree of commands: the
// reference in docs, the man page and the shells' completions.
//
//	manual markdown|man|bash|zsh|fish
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"ciurma/cmd/internal/cli"
)

func main() {
	if err := write(os.Stdout, strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func write(w io.Writer, format string) error {
	root := cli.Root()
	switch format {
	case "markdown":
		return markdown.Execute(w, outline(root))
	case "man":
		return manPage.Execute(w, outline(root))
	case "bash":
		return root.GenBashCompletionV2(w, true)
	case "zsh":
		return root.GenZshCompletion(w)
	case "fish":
		return root.GenFishCompletion(w, true)
	}
	return errors.New("name one format: markdown, man, bash, zsh or fish")
}
