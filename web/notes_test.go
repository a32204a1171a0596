package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestANoteIsAddedEditedPromotedAndForgotten(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice, bob := node.Person("alice"), node.Person("bob")
	team := node.Team("core", alice, bob)
	her, him := signedIn(t, node, alice), signedIn(t, node, bob)
	assert.Contains(t, her.get("/notes").text(), "No notes yet")

	list := her.submit("/notes", "text", "Run the migrations first", "other_repo", " git@github.com:acme/api.git ",
		"tags", "DB, ci,", "paths", "db/schema.sql\r\n\r\ndb/seed.sql\r\n")
	path := list.find(t, `action="(/notes/[^/"]+)/forget"`)
	note, err := node.Notes.Get(t.Context(), alice.Actor, strings.TrimPrefix(path, "/notes/"))
	require.NoError(t, err)
	assert.Equal(t, []string{"db", "ci"}, note.Tags)
	assert.Equal(t, []string{"db/schema.sql", "db/seed.sql"}, note.Paths)
	assert.Contains(t, her.submit("/notes", "text", "Run the migrations first", "repo", note.Repo).text(), "there already")

	assert.Contains(t, her.submit(path, "text", "Run the seeds first").text(), "Run the seeds first")
	assert.NotContains(t, him.get("/notes").text(), "seeds")
	her.submit(path+"/promote", "team", team.ID)
	assert.Contains(t, him.get("/notes").text(), "Run the seeds first")
	assert.NotContains(t, him.get("/notes").text(), "Forget", "it is not his to forget")

	assert.Contains(t, her.post(path+"/forget").text(), "Forget this note?")
	assert.Equal(t, http.StatusOK, her.get(path).status, "asking deletes nothing")
	assert.Contains(t, her.submit(path+"/forget", "confirmed", "yes", "back", path).text(), "is forgotten")
	assert.Equal(t, http.StatusNotFound, her.get(path).status)
}

func TestANoteAddedToAKnownRepoShowsItsName(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	known := saveNote(t, node, alice.Actor, wire.NewNote{Text: "The first", Repo: "git@gitlab.com:acme/shop.git"})
	list := signedIn(t, node, alice).submit("/notes", "text", "The second", "repo", known.Repo)
	assert.Contains(t, list.text(), known.RepoName+" The second")
}

func TestARefusedNoteNamesTheCauseAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	her := signedIn(t, node, alice)
	long := strings.Repeat("é", 501)
	for _, path := range []string{"/notes", "/notes/" + saveNote(t, node, alice.Actor, wire.NewNote{Text: "Short"}).ID} {
		refused := her.post(path, "text", long, "other_repo", "acme/api", "kind", "fix", "tags", `a "b"`)
		assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
		assert.Contains(t, refused.text(), "501 characters; the limit is 500")
		assert.Equal(t, long, refused.find(t, `name="text"[^>]*>\n([^<]*)`))
		assert.Equal(t, `a "b"`, refused.find(t, `name="tags" value="([^"]*)`))
		assert.Contains(t, refused.html, "<option selected>fix<")
		assert.Contains(t, her.post(path, "text", "x", "other_repo", "acme/api", "expires", "soon").text(), "The expiry must be a date")
	}
}

func TestEditingKeepsTheHourOfAnExpiryUntilItsDayChanges(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	her := signedIn(t, node, alice)
	evening := time.Date(2100, 3, 4, 18, 30, 0, 0, time.UTC)
	note := saveNote(t, node, alice.Actor, wire.NewNote{Text: "The freeze is on", ExpiresAt: evening})
	expiryAfter := func(day string) time.Time {
		her.submit("/notes/"+note.ID, "text", "The freeze is still on", "expires", day)
		edited, err := node.Notes.Get(t.Context(), alice.Actor, note.ID)
		require.NoError(t, err)
		return edited.ExpiresAt
	}
	assert.Equal(t, evening, expiryAfter("2100-03-04"))
	assert.Equal(t, time.Date(2100, 3, 5, 0, 0, 0, 0, time.UTC), expiryAfter("2100-03-05"))
	assert.Zero(t, expiryAfter(""))
}

func TestNotesAreSearchedFilteredPagedAndCounted(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice, bob := node.Person("alice"), node.Person("bob")
	team := node.Team("core", alice, bob)
	saveNote(t, node, bob.Actor, wire.NewNote{Text: "Invoices round half to even", Repo: "acme/billing", Kind: "gotcha", Tags: []string{"money"}, Team: team.ID})
	for i := range 30 {
		node.Clock.Advance(time.Second)
		saveNote(t, node, alice.Actor, wire.NewNote{Text: fmt.Sprint("Filler number ", i)})
	}
	her := signedIn(t, node, alice)
	notesOn := func(p page) int { return strings.Count(p.html, "<article") }

	for _, query := range []string{"q=rounding+invoice", "repo=acme/billing", "kind=gotcha", "tag=money", "author=bob", "scope=" + team.ID} {
		found := her.get("/notes?" + query)
		assert.Equal(t, 1, notesOn(found), query)
		assert.Contains(t, found.text(), "Invoices round", query)
	}
	assert.Contains(t, her.get("/notes?q=invoice&scope=personal").text(), "No note matches")

	first := her.get("/notes?scope=personal")
	second := her.get(first.find(t, `href="([^"]*)" rel="next"`))
	assert.Equal(t, []int{25, 5}, []int{notesOn(first), notesOn(second)}, "the filter holds on the second page")

	activity := her.get("/notes/activity").text()
	assert.Contains(t, activity, "acme/api 30 notes")
	assert.Contains(t, activity, "@bob 1 note,")
}

func TestStaleNotesAreWorkedThroughUntilNoneIsLeft(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	soon := node.Clock.Now().Add(time.Hour)
	holds := saveNote(t, node, alice.Actor, wire.NewNote{Text: "Staging is shared", ExpiresAt: soon})
	wrong := saveNote(t, node, alice.Actor, wire.NewNote{Text: "Deploys are frozen", ExpiresAt: soon})
	node.Clock.Advance(2 * time.Hour)
	her := signedIn(t, node, alice)

	stale := her.get("/notes?stale=yes")
	assert.Contains(t, stale.text(), "Stale: expired on")
	back := stale.find(t, `name="back" value="([^"]*)`)
	rest := her.submit("/notes/"+holds.ID+"/verify", "back", back).text()
	assert.NotContains(t, rest, "Staging")
	assert.Contains(t, rest, "Deploys are frozen")
	assert.Contains(t, her.submit("/notes/"+wrong.ID+"/confidence", "confidence", "deprecated", "back", back).text(), "Nothing is stale")
}
