package replica

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

// A watcher checks the pinned paths of one checkout.
type watcher struct {
	due atomic.Bool
	mu  sync.Mutex
	// No commit up to head touched the paths of these notes, so one diff from there serves them all.
	head      string
	untouched map[string]bool
}

// Watch gets a repo ready for Recall and checks its pinned paths, in the background.
func (r *Replica) Watch(repo workspace.Repo) {
	if repo.Key == "" {
		return
	}
	watch := r.watcherOf(repo)
	if watch.due.Swap(true) {
		return
	}
	r.background(func(ctx context.Context) {
		_, err := r.indexOf(ctx, repo.Key)
		r.report(err)
	})
	r.background(func(ctx context.Context) { r.checkPins(ctx, repo, watch) })
}

// CheckPins flags the repo's notes whose pinned paths have changed on its
// default branch. It waits no longer than a person would at a prompt.
// It reports whether the check ended.
func (r *Replica) CheckPins(ctx context.Context, repo workspace.Repo) bool {
	return repo.Key == "" || awaitFor(ctx, r.background(func(ctx context.Context) { r.checkPins(ctx, repo, r.watcherOf(repo)) }), settleLimit)
}

func (r *Replica) watcherOf(repo workspace.Repo) *watcher {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watchers[repo.Root] == nil {
		r.watchers[repo.Root] = &watcher{}
	}
	return r.watchers[repo.Root]
}

func (r *Replica) checkPins(ctx context.Context, repo workspace.Repo, watch *watcher) {
	watch.mu.Lock()
	defer watch.mu.Unlock()
	watch.due.Store(false)
	if err := r.flagTouched(ctx, repo, watch); err != nil {
		r.report(fmt.Errorf("cannot check the pinned paths of %s: %w", repo.Name, err))
	}
}

func (r *Replica) flagTouched(ctx context.Context, repo workspace.Repo, watch *watcher) error {
	if err := r.See(ctx, repo); err != nil {
		return err
	}
	pinned, err := r.current().read(ctx, r.db, `repo = $3 AND watched`, repo.Key)
	if err != nil || len(pinned) == 0 {
		return err
	}
	head, err := r.ws.DefaultHead(ctx, repo.Root)
	if err != nil || head == "" {
		return err
	}
	past := history{ws: r.ws, now: r.now(), root: repo.Root, head: head, diffs: map[string][]string{head: nil}}
	untouched := map[string]bool{}
	for _, note := range pinned {
		state := fmt.Sprint(note.ID, note.Paths, note.VerifiedAt)
		if watch.untouched[state] {
			if path, known := past.changedAfter(ctx, watch.head, note.Paths); known && path == "" {
				untouched[state] = true
				continue
			}
		}
		path, err := past.changedSince(ctx, note.Note)
		if err != nil {
			return err
		}
		if untouched[state] = path == ""; path == "" {
			continue
		}
		flag := wire.NoteEdit{Flag: fmt.Sprintf("%s changed on the default branch, as of %.7s", path, head), Commit: head, At: note.VerifiedAt}
		if _, err := r.edit(ctx, note.ID, flag); err != nil && !wire.HasCode(err, wire.CodeNotFound) {
			return err
		}
	}
	watch.head, watch.untouched = head, untouched
	return nil
}
