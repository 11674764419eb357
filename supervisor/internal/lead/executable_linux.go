package lead

import "os"

// shareExecutable makes a hard link, which takes no room. That is safe because
// Linux refuses a write to the file of a running program.
func shareExecutable(from, to string) error { return os.Link(from, to) }
