// Package repobrain owns the repo brain: the intent, constraints, decisions, lessons and sensitive
// paths that a team keeps in git. It creates them, checks them, adds to them, and judges an agent's
// edits and commands by them. It needs no server, and is silent in a repo that has no brain.
package repobrain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// The brain's files, relative to the repo root.
const (
	IntentFile      = "intent/project-intent.md"
	FeatureFile     = "intent/current-feature.md"
	ConstraintsFile = "brain/constraints.md"
	DecisionsFile   = "brain/decisions.md"
	LessonsFile     = "brain/lessons.md"
	SensitiveFile   = "brain/sensitive-paths.txt"
	WorkflowFile    = ".github/workflows/team-brain.yml"
)

const maxFileSize = 2 << 20

// Exists reports whether root has a brain. A folder that is merely called "brain" is not one.
func Exists(root string) bool {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(root, name))
		return err == nil
	}
	return root != "" && (has(IntentFile) ||
		has("brain") && slices.ContainsFunc([]string{ConstraintsFile, DecisionsFile, LessonsFile, SensitiveFile}, has))
}

// Root returns the folder whose brain a command run in dir means: dir if it has one, else the top
// of its worktree, else dir.
func Root(ctx context.Context, dir string) string {
	if Exists(dir) {
		return dir
	}
	top, err := workspace.Git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil || top == "" {
		return dir
	}
	return filepath.FromSlash(top)
}

// noBrain is the error for a folder that has no brain. Its code is wire.CodeNotFound.
func noBrain(root string) error {
	return wire.NotFound("there is no repo brain in %s; go to the repo that has one, or run `brainmod repo init`", root)
}

// readSaved returns a file's bytes. It never opens a pipe or a device, which could block for ever.
func readSaved(root, name string) ([]byte, error) {
	path := filepath.Join(root, name)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MB", name, maxFileSize>>20)
	}
	return os.ReadFile(path)
}

func read(root, name string) (string, error) {
	saved, err := readSaved(root, name)
	if err != nil {
		return "", err
	}
	return text.Decode(saved)
}
