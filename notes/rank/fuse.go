package rank

import "github.com/brainmod/brainmod/internal/wire"

const (
	// fuseDepth is the least that is taken from each ranking.
	fuseDepth = 50
	// fuseOffset is small, so that the best note of one ranking beats a note that is middling in both.
	fuseOffset = 5
)

// Fuse is Search with a second opinion, by reciprocal rank fusion. nearness has a
// function for each index, which is above 0 for the notes that mean what the query does.
func Fuse(q Query, indexes []*Index, nearness []func(*wire.Note) float64) []wire.Note {
	limit := q.Limit
	if limit <= 0 {
		return nil
	}
	q.Limit = max(limit, fuseDepth)
	var nearest []hit
	for i, x := range indexes {
		for _, note := range x.notes {
			if note != nil && (q.Keep == nil || q.Keep(note)) {
				if near := nearness[i](note); near > 0 {
					nearest = insert(nearest, hit{note, near * standing(note, q.Now)}, q.Limit)
				}
			}
		}
	}

	fused := map[string]hit{}
	vote := func(note *wire.Note, place int) {
		fused[note.ID] = hit{note, fused[note.ID].score + 1/float64(fuseOffset+place)}
	}
	for place, h := range nearest {
		vote(h.note, place)
	}
	for place, note := range Search(q, indexes...) {
		vote(&note, place)
	}
	var best []hit
	for _, h := range fused {
		best = insert(best, h, limit)
	}
	notes := make([]wire.Note, len(best))
	for i, h := range best {
		notes[i] = h.note.At(q.Now)
	}
	return notes
}
