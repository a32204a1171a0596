package sessions

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/client/process"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// asker is who runs release, wait or allow, and what they named.
type asker struct {
	session *session // nil for a person in a terminal of their own
	agent   bool     // the command is a tool call, not the person's
	repo    workspace.Repo
	files   []workspace.File
}

// Unlocked.
func (b *Sessions) identify(ctx context.Context, request wire.FileRequest) asker {
	ctx = context.WithoutCancel(ctx) // a short wait must still find the repo
	b.SyncSignIn()
	var a asker
	a.repo, _ = b.Workspace.Repo(ctx, request.Dir)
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
	return s == a.session || a.session == nil && (s.repo.Root == a.repo.Root || s.LastRoot == a.repo.Root)
}

// names reports whether the command named this path, or a folder above it.
func (a asker) names(path string) bool {
	return slices.ContainsFunc(a.files, func(named workspace.File) bool {
		return path == named.Abs || strings.HasPrefix(path, named.Abs+string(filepath.Separator))
	})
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

// Wait returns when the files are free. When ctx ends first, its error says who still holds them.
func (b *Sessions) Wait(ctx context.Context, request wire.FileRequest) ([]string, error) {
	a := b.identify(ctx, request)
	s := a.session
	if s == nil {
		s = b.bystander(ctx, request.Dir)
	}
	waits := make([]*wait, len(a.files))
	for i, file := range a.files {
		waits[i] = &wait{File: file, Since: b.Now()}
	}
	var held string
	free := b.await(ctx, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		var holds []conflict
		for _, w := range waits {
			holders := b.holders(ctx, s, w)
			if key := keyOf(w.File); len(holders) > 0 && s == a.session && s.Waits[key] == nil {
				s.Waits[key], b.unreviewed = &wait{File: w.File, Since: w.Since}, true
				b.publish(s)
				b.notify()
			}
			holds = append(holds, holders...)
		}
		held = b.account(holds, "\n")
		return len(holds) == 0
	})
	if !free {
		if a.agent {
			held = text.Fence("holder", held)
		}
		return nil, wire.Errorf(http.StatusConflict, "file_busy", "still busy.\n%s", held)
	}
	return paths(a.files), nil
}

// bystander is a stand-in for a person who asks from outside any session. Nobody else learns of it. Unlocked.
func (b *Sessions) bystander(ctx context.Context, dir string) *session {
	s := newSession()
	s.ID, s.Dir, s.Server = wire.NewID(), dir, b.Machine.Server
	s.Public = s.ID
	b.refresh(context.WithoutCancel(ctx), s)
	return s
}

// Allow is the person's "Go anyway" for files or, with none named, for whatever
// was last refused here. It returns what it allowed.
func (b *Sessions) Allow(ctx context.Context, request wire.FileRequest) ([]string, error) {
	a := b.identify(ctx, request)
	if a.agent {
		return nil, wire.Forbidden("only the person can allow this, from a terminal of their own")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var allowed []string
	for s := range b.live() {
		var subjects []string
		for subject, refused := range s.Refused {
			named := a.names(refused.Path) || refused.Command != "" && slices.Contains(request.Files, refused.Command) ||
				slices.ContainsFunc(a.files, func(file workspace.File) bool { return holdSubject(file) == subject })
			if named || len(a.files) == 0 && a.meant(s) && s.lastRefused(refused) {
				subjects, allowed = append(subjects, subject), append(allowed, refused.name(s))
			}
		}
		for _, subject := range subjects {
			s.allow(subject, b.Now().Add(s.options.Window))
		}
	}
	if len(allowed) == 0 {
		allowed = b.allowAhead(a)
	}
	if len(allowed) == 0 {
		return nil, wire.NotFound("no agent here was refused anything, so there is nothing to allow")
	}
	b.notify()
	slices.Sort(allowed)
	return slices.Compact(allowed), nil
}

// allowAhead allows files that no session has been refused yet.
func (b *Sessions) allowAhead(a asker) (allowed []string) {
	for s := range b.live() {
		for _, file := range a.files {
			if a.meant(s) {
				until := b.Now().Add(s.options.Window)
				s.allow(holdSubject(file), until)
				s.allow(sensitiveSubject(file.Abs), until)
				allowed = append(allowed, s.argument(file.Abs))
			}
		}
	}
	return allowed
}
