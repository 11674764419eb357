package plain

import (
	"context"
	"strings"
)

// Error returns an error's text, with the end of a wait in a user's words and not Go's.
func Error(err error) string {
	return strings.NewReplacer(context.DeadlineExceeded.Error(), "timed out", context.Canceled.Error(), "interrupted").Replace(err.Error())
}
