// Echo prints its arguments on both outputs and exits with one less than their number.
package main

import (
	"fmt"
	"os"
)

func main() {
	args := os.Args[1:]
	fmt.Println("out", args)
	fmt.Fprintln(os.Stderr, "err", args)
	os.Exit(len(args) - 1)
}
