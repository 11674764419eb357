package lead

import "os"

// ShareExecutable makes a hard link, which takes no room. That is safe because
// Linux refuses a write to the file of a running program.
func ShareExecutable(from, to string) error { return os.Link(from, to) }
