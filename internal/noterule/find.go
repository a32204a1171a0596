package noterule

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	minPrefix     = 4
	defaultPage   = 50
	defaultSearch = 10
	maxPage       = 500
)

// CheckID refuses anything but the whole id of a note.
func CheckID(id string) error {
	var c checker
	c.id(id)
	return c.err
}

// Prefix reads an id, or the start of one, as a person typed it.
func Prefix(typed string) (string, error) {
	prefix := strings.ToLower(strings.TrimSpace(typed))
	if len(prefix) < minPrefix || !isIDText(prefix) {
		return "", ErrNoNote()
	}
	return prefix, nil
}

// ErrNoNote is the answer for a note that does not exist, or that the caller may not see.
func ErrNoNote() error {
	return wire.NotFound("there is no note with that id; `brainmod list` shows the ids")
}

// One picks the note that a prefix names from those whose ids start with it.
func One(prefix string, found []wire.Note) (wire.Note, error) {
	var ids []string
	for _, note := range found {
		if note.ID == prefix || len(found) == 1 {
			return note, nil
		}
		ids = append(ids, note.ID)
	}
	if len(found) == 0 {
		return wire.Note{}, ErrNoNote()
	}
	return wire.Note{}, wire.Errorf(http.StatusConflict, "ambiguous", "%s could mean %s", prefix, strings.Join(ids, " or "))
}

// CleanFilter gives a filter's repo as a key, and its kind and tag as they are stored.
func CleanFilter(filter wire.NoteFilter) (wire.NoteFilter, error) {
	var c checker
	if filter.Repo != "" {
		var err error
		if filter.Repo, _, err = repokey.Parse(filter.Repo); err != nil {
			c.fail("%v", err)
		}
	}
	if filter.Kind != "" {
		filter.Kind = c.kind(filter.Kind)
	}
	filter.Tag = Tag(filter.Tag)
	filter.Author = strings.TrimPrefix(strings.TrimSpace(filter.Author), "@")
	return filter, cmp.Or(c.err, text.Check("the tag", filter.Tag, maxTag), text.Check("the author", filter.Author, maxLink))
}

// Passes reports whether a note passes a clean filter whose team is an id.
func Passes(note *wire.Note, filter wire.NoteFilter, now time.Time) bool {
	if filter.Stale {
		if from := NeedsCheckFrom(*note); from == nil || *from > now.UnixMilli() {
			return false
		}
	}
	return (filter.Repo == "" || filter.Repo == note.Repo) &&
		(filter.Team == "" || filter.Team == note.Team) &&
		(!filter.Personal || note.Team == "") &&
		(filter.Kind == "" || filter.Kind == note.Kind) &&
		(filter.Tag == "" || slices.Contains(note.Tags, filter.Tag)) &&
		(filter.Author == "" || strings.EqualFold(filter.Author, note.Author))
}

// SearchLimit is how many notes a search that asks for limit gets.
func SearchLimit(limit int) int { return min(cmp.Or(max(limit, 0), defaultSearch), maxPage) }

// NewestFirst is the order of a list.
func NewestFirst(a, b wire.Note) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID))
}

// Page is a place in a list of notes, newest first: it holds the Limit notes
// that sort below CreatedAt and ID.
type Page struct {
	CreatedAt int64
	ID        string
	Limit     int
}

// PageOf reads a request for a page.
func PageOf(in wire.NotePage) (Page, error) {
	page := Page{CreatedAt: math.MaxInt64, Limit: min(cmp.Or(max(in.Limit, 0), defaultPage), maxPage)}
	if in.After == "" {
		return page, nil
	}
	at, id, _ := strings.Cut(in.After, ".")
	var err error
	if page.CreatedAt, err = strconv.ParseInt(at, 36, 64); err != nil || CheckID(id) != nil {
		return page, wire.Invalid("after must be the next of an earlier page")
	}
	page.ID = id
	return page, nil
}

// Cut makes the page from its candidates: at least Limit+1 of them, if there are that many.
func (p Page) Cut(notes []wire.Note, now time.Time) wire.NoteList {
	slices.SortFunc(notes, NewestFirst)
	list := wire.NoteList{Notes: []wire.Note{}}
	for _, note := range notes[:min(len(notes), p.Limit)] {
		list.Notes = append(list.Notes, note.At(now))
	}
	if len(notes) > p.Limit {
		last := notes[p.Limit-1]
		list.Next = fmt.Sprint(strconv.FormatInt(last.CreatedAt.UnixMilli(), 36), ".", last.ID)
	}
	return list
}
