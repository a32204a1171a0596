package replica

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes/rank"
)

// history is the default branch of one checkout, up to head.
type history struct {
	ws         *workspace.Workspace
	root, head string
	now        time.Time
	diffs      map[string][]string // the files changed after a commit
}

// changedSince gives a pinned path that has changed since the note was verified, or "".
// A commit's date is not when it reached the branch, so dates are only the fallback.
func (h history) changedSince(ctx context.Context, note wire.Note) (string, error) {
	if path, known := h.changedAfter(ctx, note.Commit, note.Paths); known {
		return path, nil
	}
	for _, path := range note.Paths {
		// A date in the future would flag the note again after every verification.
		commit, at, err := h.ws.LastChange(ctx, h.root, []string{path}, note.VerifiedAt)
		if err != nil || commit != "" && !at.After(h.now) {
			return path, err
		}
	}
	return "", nil
}

// changedAfter knows nothing of a commit that this clone lacks.
func (h history) changedAfter(ctx context.Context, commit string, paths []string) (path string, known bool) {
	files, known := h.diffs[commit]
	if !known && isCommit(commit) {
		out, err := workspace.Git(ctx, h.root, "diff", "--name-only", "--no-renames", "-z", commit+"..."+h.head, "--")
		if known = err == nil; known {
			files = strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
			h.diffs[commit] = files
		}
	}
	for _, path := range paths {
		if slices.ContainsFunc(files, func(file string) bool { return rank.Covers(path, file) }) {
			return path, true
		}
	}
	return "", known
}

// isCommit keeps what a server sent from being read as an option of git's.
func isCommit(id string) bool { return id != "" && strings.Trim(id, "0123456789abcdef") == "" }

// headAfter gives the head of the default branch, or "" if this clone has yet
// to reach the commit: its person has then not seen that change here.
func (r *Replica) headAfter(ctx context.Context, repo workspace.Repo, commit string) string {
	head, err := r.ws.DefaultHead(ctx, repo.Root)
	if err == nil && isCommit(commit) {
		_, err = workspace.Git(ctx, repo.Root, "merge-base", "--is-ancestor", commit, head)
	}
	if err != nil {
		return ""
	}
	return head
}
