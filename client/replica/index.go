package replica

import (
	"context"
	"sync"

	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes/rank"
)

// Past this many changed notes, reading a repo again is quicker than reading each.
const maxChanged = 2000

// An index is one repo's notes in one view, read when it is first needed.
type index struct {
	view    view
	changed map[string]bool // ids; guarded by Replica.mu

	mu     sync.Mutex
	loaded bool
	notes  rank.Index
}

// indexOf gives a repo's index, up to date with every write that has returned.
func (r *Replica) indexOf(ctx context.Context, repo string) (*index, error) {
	r.mu.Lock()
	x := r.indexes[repo]
	if x == nil {
		x = &index{view: r.view, changed: map[string]bool{}}
		r.indexes[repo] = x
	}
	r.mu.Unlock()

	x.mu.Lock()
	defer x.mu.Unlock()
	r.mu.Lock()
	changed := x.changed
	x.changed = map[string]bool{}
	r.mu.Unlock()

	load := func(condition string, args ...any) error {
		return eachRow(ctx, r.db, visible+` AND `+condition, x.view.args(args...), func(found row) bool {
			x.notes.Put(found.Note)
			return true
		})
	}
	var err error
	if !x.loaded || len(changed) > maxChanged {
		x.notes, changed = rank.Index{}, nil
		err = load(`repo = $3`, repo)
	}
	for id := range changed {
		x.notes.Remove(id)
		if err = load(`id = $3`, id); err != nil {
			break
		}
	}
	x.loaded = err == nil
	return x, err
}

// search takes indexes in the order of their repos, which is the order of their locks.
func search(query rank.Query, indexes ...*index) []wire.Note {
	var searched []*rank.Index
	for _, x := range indexes {
		x.mu.Lock()
		defer x.mu.Unlock()
		searched = append(searched, &x.notes)
	}
	return rank.Search(query, searched...)
}
