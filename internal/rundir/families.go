package rundir

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"ciurma/internal/proc"
	"ciurma/internal/statefile"
)

// maxFamilyFile has room for a hundred thousand processes.
const maxFamilyFile = 4 << 20

// A Family is the stored census of what a member or a job has started. It lies
// beside the run folders and not in one, since it matters most once its writer has been killed.
type Family struct {
	Head   int             `json:"head"`             // the runner or the job, which has one family
	Marks  []string        `json:"marks"`            // what they have in their environment, seen or not
	Caller json.RawMessage `json:"caller,omitempty"` // who they are, if they are a member's
	Census proc.Census     `json:"census"`

	file string
}

func familiesDir() string { return filepath.Join(base(), "families") }

// NewFamily returns a family that is not stored yet. It replaces none, even of an earlier head with this id.
func NewFamily(head int, marks ...string) Family {
	return Family{Head: head, Marks: marks, file: filepath.Join(familiesDir(), strconv.Itoa(head)+"-"+uuid.NewString()+".json")}
}

// Save stores the family, with no flush: its processes would not outlast a power cut either.
func (f Family) Save() error {
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	if err := makeBase(); err != nil {
		return err
	}
	if err := os.MkdirAll(familiesDir(), 0o700); err != nil {
		return err
	}
	return statefile.Publish(f.file, data)
}

// Remove undoes Save.
func (f Family) Remove() { _ = os.Remove(f.file) } // PruneFamilies tries again

// Families returns the stored families that can be read.
func Families() (all []Family) {
	entries, _ := os.ReadDir(familiesDir()) // often there is none
	if len(entries) == 0 || checkPrivate(base()) != nil {
		return nil
	}
	for _, entry := range entries {
		f := Family{file: filepath.Join(familiesDir(), entry.Name())}
		if filepath.Ext(f.file) != ".json" {
			continue
		}
		if data, err := statefile.Read(f.file, maxFamilyFile); err == nil && json.Unmarshal(data, &f) == nil {
			all = append(all, f)
		}
	}
	return all
}

// Marked returns the processes that carry a mark, with those that are stored as carrying it.
func Marked(mark string) proc.Family {
	family := proc.Family{Mark: mark}
	for _, f := range Families() {
		if slices.Contains(f.Marks, mark) {
			family.Known = append(family.Known, f.Census)
		}
	}
	return family
}

// PruneFamilies removes those of which nobody is left.
func PruneFamilies() {
	for _, f := range Families() {
		if !proc.Exists(f.Head) && len(proc.Family{Known: []proc.Census{f.Census}}.PIDs()) == 0 {
			f.Remove()
		}
	}
}
