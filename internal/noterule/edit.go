package noterule

import (
	"cmp"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

// CleanEdit checks an edit as Clean checks a note, and gives it an id and a time.
func CleanEdit(edit wire.NoteEdit, now time.Time) (wire.NoteEdit, error) {
	var c checker
	edit.ID = c.id(cmp.Or(edit.ID, wire.NewID()))
	edit.Text = ifSet(edit.Text, c.text)
	edit.Kind = ifSet(edit.Kind, c.kind)
	edit.Area = ifSet(edit.Area, func(area string) string { return c.path("area", area) })
	edit.Tags = listIfSet(edit.Tags, c.tags)
	edit.Paths = listIfSet(edit.Paths, c.paths)
	edit.Links = listIfSet(edit.Links, c.links)
	edit.ExpiresAt = ifSet(edit.ExpiresAt, c.expiry)
	edit.Confidence = ifSet(edit.Confidence, c.confidence)
	edit.PublishedURL = ifSet(edit.PublishedURL, func(url string) string { return c.url("published URL", url) })
	edit.Flag = c.line("stale reason", edit.Flag, maxReason)
	edit.Commit = c.commit(edit.Commit)
	edit.At = NotAfter(edit.At, now)
	if !Rewrites(edit) && edit.Confidence == nil && edit.PublishedURL == nil && !edit.Verify && edit.Flag == "" {
		c.fail("the edit changes nothing")
	}
	return edit, c.err
}

func ifSet[T any](value *T, clean func(T) T) *T {
	if value == nil {
		return nil
	}
	return new(clean(*value))
}

// listIfSet keeps an emptied list from becoming JSON's null, which means no change.
func listIfSet(values *[]string, clean func([]string) []string) *[]string {
	return ifSet(values, func(values []string) []string { return append([]string{}, clean(values)...) })
}

// Rewrites reports whether an edit changes what a note says, and not only how far it is trusted.
func Rewrites(edit wire.NoteEdit) bool {
	return edit.Text != nil || edit.Kind != nil || edit.Area != nil || edit.Tags != nil ||
		edit.Paths != nil || edit.Links != nil || edit.ExpiresAt != nil || edit.NeverExpires
}

// Apply gives a note after a clean edit. Applying one twice changes nothing more.
func Apply(note wire.Note, edit wire.NoteEdit) wire.Note {
	if edit.Verify {
		if note.Expired(edit.At) {
			note.ExpiresAt = time.Time{}
		}
		if edit.At.After(note.VerifiedAt) {
			note.VerifiedAt = edit.At
		}
		note.Stale, note.StaleReason, note.Commit = false, "", edit.Commit
	}
	// A flag that was raised offline is void if someone has verified the note since.
	if edit.Flag != "" && !edit.At.Before(note.VerifiedAt) {
		note.Stale, note.StaleReason, note.Commit = true, edit.Flag, edit.Commit
	}
	set(&note.Text, edit.Text)
	set(&note.Kind, edit.Kind)
	set(&note.Area, edit.Area)
	set(&note.Tags, edit.Tags)
	set(&note.Paths, edit.Paths)
	set(&note.Links, edit.Links)
	set(&note.ExpiresAt, edit.ExpiresAt)
	set(&note.Confidence, edit.Confidence)
	set(&note.PublishedURL, edit.PublishedURL)
	if edit.NeverExpires {
		note.ExpiresAt = time.Time{}
	}
	return note
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
