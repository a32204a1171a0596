package notes

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes/meaning"
	"github.com/brainmod/brainmod/notes/rank"
)

const (
	// A node keeps the indexes of the brains searched last, up to both limits.
	maxIndexes      = 10_000
	maxIndexedNotes = 200_000
)

// Search returns the notes that best match a query, best first.
func (n *Notes) Search(ctx context.Context, actor auth.Actor, in wire.NoteSearch) (wire.NoteList, error) {
	if err := text.Require("query", in.Query, noterule.MaxQuery); err != nil {
		return wire.NoteList{}, err
	}
	filter, brains, err := n.narrow(ctx, actor, in.NoteFilter)
	if err != nil {
		return wire.NoteList{}, err
	}
	var meant meaning.Vector
	if n.model != nil {
		meant = n.model.Query(in.Query)
	}
	byMeaning := len(meant.Bytes) > 0

	// Searches take their locks in one order.
	slices.SortFunc(brains, func(a, b brain) int { return cmp.Compare(a.id, b.id) })
	var searched []*rank.Index
	var nearness []func(*wire.Note) float64
	for _, b := range brains {
		index := n.indexes.of(b.id)
		if err := n.catchUp(ctx, b, index); err != nil {
			return wire.NoteList{}, err
		}
		if byMeaning {
			if err := n.loadVectors(ctx, b, index); err != nil {
				return wire.NoteList{}, err
			}
			nearness = append(nearness, n.nearness(meant, index))
		}
		index.mu.RLock()
		defer index.mu.RUnlock()
		searched = append(searched, &index.notes)
	}
	now := n.now()
	query := rank.Query{
		Text: in.Query, Files: in.Files, Limit: noterule.SearchLimit(in.Limit), Now: now, Asked: true,
		Keep: func(note *wire.Note) bool { return noterule.Passes(note, filter, now) },
	}
	if byMeaning {
		return wire.NoteList{Notes: rank.Fuse(query, searched, nearness)}, nil
	}
	return wire.NoteList{Notes: append([]wire.Note{}, rank.Search(query, searched...)...)}, nil
}

// An index follows a brain's feed as a replica does, so it is right on every
// node with no help from the bus.
type index struct {
	catchingUp sync.Mutex
	cursor     string
	mu         sync.RWMutex
	notes      rank.Index
	vectors    map[string]vector // by note id
	vectorsTo  int64
	counted    int // guarded by indexes.mu
}

func (n *Notes) catchUp(ctx context.Context, b brain, x *index) error {
	x.catchingUp.Lock()
	defer x.catchingUp.Unlock()
	for {
		feed, more, err := n.feed(ctx, b, x.cursor, feedPage)
		if err != nil || feed.Cursor == x.cursor {
			return err
		}
		x.apply(feed)
		n.indexes.count(b.id, x)
		if !more {
			return nil
		}
	}
}

func (x *index) apply(feed wire.Brain) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if feed.Reset {
		x.notes, x.vectors, x.vectorsTo = rank.Index{}, map[string]vector{}, 0
	}
	for _, note := range feed.Notes {
		x.notes.Put(note)
	}
	for _, id := range feed.Forgotten {
		x.notes.Remove(id)
		delete(x.vectors, id)
	}
	x.cursor = feed.Cursor
}

type indexes struct {
	mu      sync.Mutex
	byBrain *simplelru.LRU[string, *index]
	notes   int
}

func newIndexes() *indexes {
	all := &indexes{}
	// The only error is for a size below one.
	all.byBrain, _ = simplelru.NewLRU(maxIndexes, func(_ string, x *index) { all.notes -= x.counted })
	return all
}

func (all *indexes) of(brain string) *index {
	all.mu.Lock()
	defer all.mu.Unlock()
	x, ok := all.byBrain.Get(brain)
	if !ok {
		x = &index{vectors: map[string]vector{}}
		all.byBrain.Add(brain, x)
	}
	return x
}

// count takes note of an index's new size, and drops others to make room.
func (all *indexes) count(brain string, x *index) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if kept, _ := all.byBrain.Get(brain); kept != x {
		return
	}
	all.notes += x.notes.Len() - x.counted
	x.counted = x.notes.Len()
	for all.notes > max(maxIndexedNotes, x.counted) {
		all.byBrain.RemoveOldest()
	}
}
