package capture

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"

	"github.com/google/go-github/v72/github"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/forge"
	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/wire"
)

// changedFiles has both names of a file that was renamed.
func (j *Job) changedFiles(ctx context.Context) (changed []string, err error) {
	pull := j.Event.PullRequest
	files, err := forge.All(func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return j.GitHub.PullRequests.ListFiles(ctx, j.GitHub.Owner, j.GitHub.Name, pull.GetNumber(), &page)
	})
	if err == nil && len(files) < pull.GetChangedFiles() {
		j.Warn(fmt.Sprintf("GitHub lists only %d of the %d changed files; teammates' machines flag the notes pinned to the rest", len(files), pull.GetChangedFiles()))
	}
	for _, file := range files {
		if changed = append(changed, file.GetFilename()); file.GetPreviousFilename() != "" {
			changed = append(changed, file.GetPreviousFilename())
		}
	}
	return changed, err
}

// flag matches pins here, so that the server never learns a changed path that no note names.
func (j *Job) flag(ctx context.Context, capture wire.Capture, changed []string) (flagged []string, err error) {
	// A pin is a file or a folder, never a glob.
	touched := map[string]bool{}
	for _, file := range changed {
		for name := repokey.Fold(file); !touched[name]; name = path.Dir(name) {
			touched[name] = true
		}
	}
	for query := (url.Values{"repo": {capture.Repo}, "team": {capture.Team}, "limit": {"500"}}); ; {
		page, err := client.Call[wire.NoteList](ctx, j.Server, http.MethodGet, "/v1/notes?"+query.Encode(), nil)
		if err != nil {
			return flagged, err
		}
		for _, note := range page.Notes {
			edit, outdated := j.flagFor(note, touched)
			if !outdated {
				continue
			}
			if err := j.Server.Do(ctx, http.MethodPatch, "/v1/notes/"+note.ID, edit, nil); err == nil {
				flagged = append(flagged, note.ID)
			} else if !wire.HasCode(err, wire.CodeNotFound) {
				return flagged, err
			}
		}
		if query.Set("after", page.Next); page.Next == "" {
			return flagged, nil
		}
	}
}

// flagFor passes over a note that was saved or verified after the merge, so a second run undoes nobody's check.
func (j *Job) flagFor(note wire.Note, touched map[string]bool) (edit wire.NoteEdit, outdated bool) {
	pull := j.Event.PullRequest
	merged := pull.GetMergedAt().Time
	if note.Stale || note.Confidence == wire.Deprecated || !note.VerifiedAt.Before(merged) {
		return edit, false
	}
	for _, pin := range note.Paths {
		if touched[repokey.Fold(pin)] {
			return wire.NoteEdit{Flag: fmt.Sprintf("%s changed in pull request #%d", pin, pull.GetNumber()), Commit: pull.GetMergeCommitSHA(), At: merged}, true
		}
	}
	return edit, false
}
