// Package rank orders notes by how well they answer a prompt or a search. It
// owns the in-memory index that both the server and the daemon use, and does no I/O.
package rank

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/wire"
)

// Index is a set of searchable notes. The zero Index is empty. Searches may run
// at the same time as one another, but not as Put or Remove.
type Index struct {
	notes   []*wire.Note // by slot; nil once removed
	entries []entry      // by slot
	slots   map[string]int32
	terms   map[string]*term
	words   map[string]*term // spares stemming a word twice; nil for a stop word
	areas   []string         // folded; entry.area counts from 1
	areaIDs map[string]int32
	length  int
}

// An entry is what a search needs of every note that it meets.
type entry struct {
	length int32
	area   int32
}

// A term's postings are in the order of their slots.
type term struct{ postings []posting }

type posting struct{ slot, count int32 }

// Len is the number of notes.
func (x *Index) Len() int { return len(x.slots) }

// Put adds a note, or replaces the one with its id.
func (x *Index) Put(note wire.Note) {
	x.Remove(note.ID)
	if x.slots == nil {
		x.slots, x.areaIDs = map[string]int32{}, map[string]int32{}
		x.terms, x.words = map[string]*term{}, map[string]*term{}
	}
	slot := int32(len(x.notes))
	length := 0
	x.eachTerm(&note, func(t *term, weight int32) {
		length++
		if last := len(t.postings) - 1; last >= 0 && t.postings[last].slot == slot {
			t.postings[last].count += weight
		} else {
			t.postings = append(t.postings, posting{slot, weight})
		}
	})
	x.notes = append(x.notes, &note)
	x.entries = append(x.entries, entry{length: int32(length), area: x.areaID(note.Area)})
	x.slots[note.ID] = slot
	x.length += length
}

// Remove drops the note with this id, if there is one.
func (x *Index) Remove(id string) {
	slot, ok := x.slots[id]
	if !ok {
		return
	}
	x.eachTerm(x.notes[slot], func(t *term, _ int32) {
		bySlot := func(p posting, slot int32) int { return cmp.Compare(p.slot, slot) }
		if i, found := slices.BinarySearchFunc(t.postings, slot, bySlot); found {
			t.postings = slices.Delete(t.postings, i, i+1)
		}
	})
	x.length -= int(x.entries[slot].length)
	x.notes[slot] = nil
	delete(x.slots, id)
	if len(x.notes) > 2*len(x.slots)+64 {
		x.compact()
	}
}

func (x *Index) compact() {
	notes := x.notes
	*x = Index{}
	for _, note := range notes {
		if note != nil {
			x.Put(*note)
		}
	}
}

func (x *Index) eachTerm(note *wire.Note, visit func(t *term, weight int32)) {
	visitWord := func(word string, weight int32) {
		t, known := x.words[word]
		if !known {
			word = strings.Clone(word)
			if name := termOf(word); name != "" {
				if t = x.terms[name]; t == nil {
					t = &term{}
					x.terms[name] = t
				}
			}
			x.words[word] = t
		}
		if t != nil {
			visit(t, weight)
		}
	}
	for _, text := range slices.Concat([]string{note.Text, note.Area}, note.Tags, note.Paths) {
		eachWeighted(text, visitWord)
	}
}

func (x *Index) areaID(area string) int32 {
	if area == "" {
		return 0
	}
	if x.areaIDs[area] == 0 {
		x.areas = append(x.areas, repokey.Fold(area))
		x.areaIDs[area] = int32(len(x.areas))
	}
	return x.areaIDs[area]
}
