package sessions

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/client/process"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

// asker is who runs release, wait or allow, and what they named.
type asker struct {
	session *session // nil for a person in a terminal of their own
	agent   bool     // the command is a tool call, not the person's
	place   string   // the top of their worktree or, outside a repo, their folder
	files   []workspace.File
}

// Unlocked.
func (b *Sessions) identify(ctx context.Context, request wire.FileRequest) asker {
	ctx = context.WithoutCancel(ctx) // a short wait must still find the repo
	b.SyncSignIn()
	var a asker
	repo, _ := b.Workspace.Repo(ctx, request.Dir)
	a.place = cmp.Or(repo.Root, request.Dir)
	a.files, _ = b.Workspace.Files(ctx, request.Dir, request.Files) // usable whatever the fault, which edits report
	ancestors := process.Ancestors(request.PID)

	b.mu.Lock()
	defer b.mu.Unlock()
	if s := b.local[request.Session]; s != nil && s.Ended.IsZero() {
		a.session = s
		return a
	}
	var under []*session
	for s := range b.live() {
		if !slices.ContainsFunc(ancestors, s.Process.Is) {
			continue
		}
		for _, c := range s.calls {
			if c.stage >= running && strings.Contains(c.command, "brainmod") {
				a.session, a.agent = s, true
				return a
			}
		}
		under = append(under, s)
	}
	if len(under) == 1 && !under[0].Unwatched {
		a.session = under[0]
	}
	return a
}

// meant reports whether a command that names no file is about this session.
func (a asker) meant(s *session) bool {
	return s == a.session || a.session == nil && a.place != "" && slices.Contains([]string{s.repo.Root, s.LastRoot, s.Dir}, a.place)
}

// names reports whether the command named this path, or a folder above it.
func (a asker) names(path string) bool {
	return slices.ContainsFunc(a.files, func(named workspace.File) bool { return inside(named.Abs, path) })
}

// inside reports whether path is folder, or below it.
func inside(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
}

// Release gives up files, or all of a session's, and returns their paths. An agent can release only its own.
func (b *Sessions) Release(ctx context.Context, request wire.FileRequest) ([]string, error) {
	a := b.identify(ctx, request)
	b.mu.Lock()
	defer b.mu.Unlock()
	released := []string{}
	for s := range b.live() {
		if a.agent && s != a.session || len(a.files) == 0 && !a.meant(s) {
			continue
		}
		for key, t := range s.Touches {
			same := func(named workspace.File) bool { return keyOf(named) == key }
			if !t.Released && (len(a.files) == 0 || a.names(t.File.Abs) || slices.ContainsFunc(a.files, same)) {
				b.release(s, key)
				released = append(released, t.File.Path)
			}
		}
		b.publish(s)
	}
	b.notify()
	slices.Sort(released)
	return slices.Compact(released), nil
}
