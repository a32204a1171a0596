// Package noterule owns what a valid note is and what an edit does to one, for
// the server and the machine alike. It does no I/O.
package noterule

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/wire"
)

// Kinds lists the kinds of note, the default first.
func Kinds() []string {
	return []string{"note", "gotcha", "fix", "decision", "convention", "context", "preference", "runbook"}
}

// Draft is the note that in asks for, not yet checked.
func Draft(in wire.NewNote) wire.Note {
	return wire.Note{
		ID: in.ID, Text: in.Text, Repo: in.Repo, RepoName: in.RepoName, Kind: in.Kind, Area: in.Area, Tags: in.Tags, Paths: in.Paths,
		Links: in.Links, ExpiresAt: in.ExpiresAt, Confidence: in.Confidence, Source: in.Source,
	}
}

// Clean checks every field of a note, secrets included, and gives it in its
// stored form with defaults filled in. The author and team are left out: they
// are never the sender's to say.
func Clean(note wire.Note, now time.Time) (wire.Note, error) {
	var c checker
	key, name, err := repokey.Parse(note.Repo)
	if err != nil {
		return wire.Note{}, wire.Invalid("%v", err)
	}
	clean := wire.Note{
		ID:           c.id(cmp.Or(note.ID, wire.NewID())),
		Text:         c.text(note.Text),
		Repo:         key,
		RepoName:     c.line("repo name", cmp.Or(name, note.RepoName), maxLink),
		Kind:         c.kind(note.Kind),
		Area:         c.path("area", note.Area),
		Tags:         c.tags(note.Tags),
		Paths:        c.paths(note.Paths),
		Links:        c.links(note.Links),
		ExpiresAt:    c.expiry(note.ExpiresAt),
		Confidence:   c.confidence(note.Confidence),
		Stale:        note.Stale,
		Commit:       c.commit(note.Commit),
		Source:       c.line("source", note.Source, maxTag),
		PublishedURL: c.url("published URL", note.PublishedURL),
		CreatedAt:    NotAfter(note.CreatedAt, now),
	}
	clean.VerifiedAt = NotAfter(cmp.Or(note.VerifiedAt, clean.CreatedAt), now)
	if note.Stale {
		clean.StaleReason = c.line("stale reason", note.StaleReason, maxReason)
	}
	return clean, c.err
}

// NotAfter is a time that a sender claims, or now if it is absent or impossible.
func NotAfter(claimed, now time.Time) time.Time {
	if claimed.Unix() <= 0 || claimed.After(now) {
		claimed = now
	}
	return claimed.UTC().Truncate(time.Millisecond)
}

// Copy is a note as its promotion starts out: the same in all but its id and age.
func Copy(note wire.Note, now time.Time) wire.Note {
	note.ID, note.CreatedAt, note.UpdatedAt = wire.NewID(), NotAfter(now, now), time.Time{}
	return note
}

// Fingerprint is equal for notes of one repo whose texts differ only in case,
// spacing or a final full stop.
func Fingerprint(note wire.Note) string {
	text := strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(note.Text))), " ")
	sum := sha256.Sum256([]byte(note.Repo + strings.TrimSuffix(text, ".")))
	return hex.EncodeToString(sum[:16])
}

// Repeated gives the one of the notes with its fingerprint that saving note would
// repeat, or nil. The same words about another area are another note.
func Repeated(note wire.Note, alike []wire.Note) *wire.Note {
	for _, existing := range alike {
		if note.Area == "" || note.Area == existing.Area {
			return &existing
		}
	}
	return nil
}

// NeedsCheckFrom is the moment from which someone should check the note again,
// or nil for never. Deprecating a note is one way to have dealt with it.
func NeedsCheckFrom(note wire.Note) *int64 {
	switch {
	case note.Confidence == wire.Deprecated:
		return nil
	case note.Stale:
		return new(int64(0))
	case !note.ExpiresAt.IsZero():
		return new(note.ExpiresAt.UnixMilli())
	}
	return nil
}

// ErrNotYours refuses someone who is neither the author of a team note nor an owner of its team.
func ErrNotYours() error {
	return wire.Forbidden("only its author or an owner of the team may edit or forget a team note; any member may verify or deprecate it")
}

// ErrNotAuthor refuses to promote someone else's note.
func ErrNotAuthor() error { return wire.Forbidden("only its author may promote a note") }
