package rank

import "math"

const (
	// Of a longer prompt, such as a pasted log, the start and the end say what is wanted.
	promptEdge = 4096

	// A few notes say nothing about how rare a word is. So each count is blended
	// with an imagined collection, in which a common word is in one note of ten and
	// any other word in one of five hundred.
	imaginedNotes = 200
	commonShare   = 0.1
	uncommonShare = 0.002

	// A note is related to a prompt if, among all the notes, fewer than this
	// many would share as much with it by accident,
	accidents = 0.2
	// or if it holds this much of the surprise in the prompt or the search.
	promptCoverage = 0.6
	searchCoverage = 0.3
)

type query struct {
	terms         []queryTerm
	asked         bool
	averageLength float64
	surprise      float32
	// needed[k] is the surprise that k shared terms must reach.
	needed []float32
}

type queryTerm struct {
	name     string
	boost    float32 // BM25's factor for the term
	surprise float32
	uncommon int16
}

func parse(q Query, indexes []*Index) query {
	var notes, length float64
	for _, x := range indexes {
		notes += float64(x.Len())
		length += float64(x.length)
	}
	if length == 0 {
		return query{}
	}
	parsed := query{asked: q.Asked, averageLength: length / notes}
	names, counts := termsOf(q.Text)
	for _, name := range names {
		holders := 0
		for _, x := range indexes {
			if t := x.terms[name]; t != nil {
				holders += len(t.postings)
			}
		}
		t := weigh(name, float64(counts[name]), float64(holders), notes)
		parsed.terms = append(parsed.terms, t)
		parsed.surprise += t.surprise
	}
	// The expected number of accidents is notes × C(terms, k) × the chance of those k terms.
	needed := math.Log(notes / accidents)
	for k := range len(names) + 1 {
		parsed.needed = append(parsed.needed, float32(needed))
		needed += math.Log(float64(len(names)-k) / float64(k+1))
	}
	return parsed
}

func termsOf(text string) (names []string, counts map[string]int) {
	if len(text) > 2*promptEdge {
		text = text[:promptEdge] + " " + text[len(text)-promptEdge:]
	}
	counts = map[string]int{}
	eachWord(text, func(word string) {
		if name := termOf(word); name != "" {
			if counts[name]++; counts[name] == 1 {
				names = append(names, name)
			}
		}
	})
	return names, counts
}

func weigh(name string, count, holders, notes float64) queryTerm {
	t := queryTerm{name: name, uncommon: 1}
	share := uncommonShare
	if isCommon(name) {
		share, t.uncommon = commonShare, 0
	}
	rarity := math.Log(1 + (notes-holders+0.5)/(holders+0.5))
	t.boost = float32(rarity * count * (saturation + 1) / (count + saturation))
	// The note being judged is left out of the count, and a common word is never rare.
	chance := (max(holders-1, 0) + share*imaginedNotes) / (notes - 1 + imaginedNotes)
	if t.uncommon == 0 {
		chance = max(chance, commonShare)
	}
	t.surprise = float32(-math.Log(chance))
	return t
}

// related tells a note about the query's subject from one that shares a word by accident.
func (q query) related(m match, areaInPlay bool) bool {
	coverage := m.surprise / q.surprise
	switch {
	case q.asked && coverage >= searchCoverage:
		return true
	case m.uncommon == 0:
		return m.terms > 1 && int(m.terms) == len(q.terms)
	}
	return areaInPlay || coverage >= promptCoverage || m.surprise >= q.needed[m.terms]
}
