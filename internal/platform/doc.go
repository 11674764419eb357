// Package platform says which system's rules this build follows.
//
// The build tag likemac is for tests. With it, a Linux build runs the logic of
// the macOS one, and learns no more from the kernel than macOS would tell.
// What keeps to the real system is the raw kernel calls, and the places where
// the agents themselves look for files.
package platform
