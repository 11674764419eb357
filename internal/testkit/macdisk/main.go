//go:build linux

// Macdisk mounts an empty disk that treats names as a Mac's does, for tests.
// It ignores case and Unicode normalisation, lists each name as it was first
// spelled, and refuses one that is not UTF-8.
//
// Usage: macdisk FOLDER
//
// It takes root and FUSE. It prints a line once the disk is there, and keeps the
// files in memory until the disk is unmounted.
//
// Two things are not as on a Mac, since Linux decides them: a rename that changes
// only the spelling does nothing, and getcwd spells a folder as it was last asked for.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/hanwen/go-fuse/v2/fuse"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: macdisk FOLDER")
	}
	server, err := fuse.NewServer(newDisk(), os.Args[1], &fuse.MountOptions{
		Name:               "macdisk",
		Options:            []string{"default_permissions"},
		AllowOther:         true,
		DirectMountStrict:  true,
		DisableReadDirPlus: true,
	})
	if err != nil {
		log.Fatalf("mount a disk on %s, which takes root and FUSE: %v", os.Args[1], err)
	}
	fmt.Println("mounted")
	server.Serve()
}
