package sessions

import (
	"context"

	"github.com/brainmod/brainmod/client/workspace"
)

// refresh reads again the options and repos that a session depends on, so that a
// new branch, `share-files off` or `private on` needs no event to take effect. Unlocked.
func (b *Sessions) refresh(ctx context.Context, s *session) {
	s.reading.Lock()
	defer s.reading.Unlock()
	b.mu.Lock()
	machine, dir, lastRoot, hostOptions, before := b.Machine, s.Dir, s.LastRoot, s.HostOptions, s.repo
	machine.Server = s.Server
	found := surroundings{private: s.worktreesInPlay()}
	b.mu.Unlock()

	// When git fails, what was private stays so.
	found.options = machine.Options(hostOptions)
	var ok bool
	if found.repo, ok = b.Workspace.Repo(ctx, dir); !ok && before.Private && inside(before.Root, dir) {
		found.repo = before
	} else if !ok && lastRoot != "" {
		found.repo, _ = b.Workspace.Repo(ctx, lastRoot)
	}
	for root := range found.private {
		if repo, ok := b.Workspace.Repo(ctx, root); ok {
			found.private[root] = repo.Private
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	s.surroundings = found
	for key, t := range s.Touches {
		if !t.Released && t.Exposure != s.exposure(t.File) {
			s.unsent[key] = true
		}
	}
	for _, problem := range found.options.Problems {
		if s.first(b.Now(), problem) {
			s.notice(problem)
		}
	}
}

// worktreesInPlay returns the roots of the files that the server may yet be told of, and whether each was private when last read.
func (s *session) worktreesInPlay() map[string]bool {
	roots := map[string]bool{}
	add := func(file workspace.File) {
		if file.Shared {
			roots[file.Repo.Root] = s.private[file.Repo.Root]
		}
	}
	for _, t := range s.Touches {
		add(t.File)
	}
	for _, w := range s.Waits {
		add(w.File)
	}
	for _, c := range s.calls {
		for _, file := range c.written {
			add(file)
		}
	}
	return roots
}
