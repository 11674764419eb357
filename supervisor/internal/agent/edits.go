package agent

import (
	"fmt"

	"ciurma/internal/diag"
	"ciurma/internal/team"
)

// CheckEdit returns why an edit of these files must be denied, in words for the
// model, or nil. One whose owner cannot be found out is denied too.
func CheckEdit(host Host, paths ...string) error {
	for _, path := range paths {
		switch err := host.MayEdit(path); {
		case team.IsRefused(err):
			return err
		case err != nil:
			diag.Fallback("denying an edit", "the owners of files cannot be read")
			return fmt.Errorf("cannot tell whether %s belongs to another member: %w: try again, and tell the user if it still fails", path, err)
		}
	}
	return nil
}
