package rank

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	// BM25's usual constants.
	saturation   = 1.2
	lengthWeight = 0.75

	areaBoost      = 1.5
	confirmedBoost = 1.15
	doubtPenalty   = 0.4
	halfLife       = 90 * 24 * time.Hour
)

// Query is what to rank notes against.
type Query struct {
	Text  string
	Files []string // repo-relative files in play
	Limit int
	Now   time.Time
	// Asked says that someone is searching, and would rather see a weak match than
	// none. Otherwise Text is a prompt, which may have nothing to do with any note.
	Asked bool
	// Keep, if set, passes the notes that may be returned.
	Keep func(*wire.Note) bool
}

// A match gathers what one note shares with the query.
type match struct {
	score    float32
	surprise int32
	terms    int16
	uncommon int16
}

type hit struct {
	note  *wire.Note
	score float64
}

// Search returns the best notes of the indexes, taken as one, best first.
func Search(q Query, indexes ...*Index) []wire.Note {
	parsed := parse(q, indexes)
	if len(parsed.terms) == 0 || q.Limit <= 0 {
		return nil
	}
	files := make([]string, len(q.Files))
	for i, file := range q.Files {
		files[i] = repokey.Fold(file)
	}
	var best []hit
	for _, x := range indexes {
		inPlay := x.areasCovering(files)
		for slot, m := range x.matches(parsed) {
			if m.terms == 0 {
				continue
			}
			relevance, covered := float64(m.score), inPlay[x.entries[slot].area]
			if covered {
				relevance *= areaBoost
			}
			if len(best) == q.Limit && relevance*confirmedBoost < best[len(best)-1].score {
				continue
			}
			if !parsed.related(m, x.entries[slot].length, covered) {
				continue
			}
			if note := x.notes[slot]; q.Keep == nil || q.Keep(note) {
				best = insert(best, hit{note, relevance * standing(note, q.Now)}, q.Limit)
			}
		}
	}
	notes := make([]wire.Note, len(best))
	for i, h := range best {
		notes[i] = h.note.At(q.Now)
	}
	return notes
}

func (x *Index) matches(q query) []match {
	matches := make([]match, len(x.entries))
	base := float32(saturation * (1 - lengthWeight))
	perTerm := float32(saturation * lengthWeight / q.averageLength)
	for _, asked := range q.terms {
		t := x.terms[asked.name]
		if t == nil {
			continue
		}
		for _, p := range t.postings {
			count, m := float32(p.count), &matches[p.slot]
			m.score += asked.boost * count / (count + base + perTerm*float32(x.entries[p.slot].length))
			m.surprise += asked.surprise
			m.terms++
			m.uncommon += asked.uncommon
		}
	}
	return matches
}

// areasCovering is indexed by entry.area.
func (x *Index) areasCovering(files []string) []bool {
	inPlay := make([]bool, len(x.areas)+1)
	for i, area := range x.areas {
		inPlay[i+1] = slices.ContainsFunc(files, func(file string) bool { return covers(area, file) })
	}
	return inPlay
}

func insert(best []hit, h hit, limit int) []hit {
	i, _ := slices.BinarySearchFunc(best, h, func(a, b hit) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.note.ID, b.note.ID))
	})
	best = slices.Insert(best, i, h)
	return best[:min(len(best), limit)]
}

// standing is the factor by which confidence, expiry and age scale relevance.
func standing(note *wire.Note, now time.Time) float64 {
	age := max(now.Sub(note.VerifiedAt), 0)
	factor := 0.5 + 0.5*math.Exp2(-float64(age)/float64(halfLife))
	switch note.Confidence {
	case wire.Confirmed:
		factor *= confirmedBoost
	case wire.Deprecated:
		factor *= doubtPenalty
	}
	if note.Expired(now) {
		factor *= doubtPenalty
	}
	return factor
}
