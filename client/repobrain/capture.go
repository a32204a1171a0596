package repobrain

import (
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/brainmod/brainmod/internal/wire"
)

// CaptureFile is the workflow that captures notes on merge. It needs no repo brain.
const CaptureFile = ".github/workflows/brainmod-capture.yml"

// Removed is the action of a Change that deletes its file.
const Removed = "removed"

// SetUpCapture writes the capture workflow, or removes it. One that the team has changed is never touched.
func SetUpCapture(root string, remove, dryRun bool) (Change, error) {
	ours := render(path.Base(CaptureFile), nil)
	found, err := read(root, CaptureFile)
	absent := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !absent:
		return Change{}, wire.Invalid("%s cannot be read: %v", CaptureFile, err)
	case !absent && tidy(found) != ours:
		return Change{}, wire.Invalid("%s is not as this brainmod writes it, so it stays; edit or delete it yourself", CaptureFile)
	case absent == remove:
		return Change{CaptureFile, Kept}, nil
	case dryRun && remove:
		return Change{CaptureFile, Removed}, nil
	case dryRun:
		return Change{CaptureFile, Created}, nil
	case absent:
		return Change{CaptureFile, Created}, create(root, CaptureFile, ours)
	}
	repo, err := os.OpenRoot(root)
	if err != nil {
		return Change{}, err
	}
	defer repo.Close()
	return Change{CaptureFile, Removed}, repo.Remove(CaptureFile)
}
