package server_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/server"
)

// On Postgres, which refuses text that SQLite takes.
func FuzzALoginTargetRepoTimeOrCursorIsReadOrRefusedByName(f *testing.F) {
	for _, seed := range []string{"", "@bo", "@bo/session", "#core", "acme/api", "2030-01-02", "1 1 stamp", "1 1 \x00", "1-\x00", "@\xff", "#\x00", "@bo/\x00"} {
		f.Add(seed)
	}
	node := testserver.Start(f, testenv.Production(f), func(c *server.Config) { c.Log = slog.New(slog.DiscardHandler) })
	ana := node.Person("ana")
	node.Team("core", ana, node.Person("bo"))
	f.Fuzz(func(t *testing.T, typed string) {
		ctx, failures := t.Context(), map[string]error{}
		noterule.ParseTime(typed)
		_, failures["login"] = auth.ParseLogin(typed)
		_, failures["target"] = node.Teams.Send(ctx, ana.Actor, wire.NewMessage{To: typed, Text: "hello"})
		_, failures["repo"] = node.Notes.Save(ctx, ana.Actor, wire.NewNote{Repo: typed, Text: "hello"})
		_, failures["page"] = node.Notes.List(ctx, ana.Actor, wire.NotePage{After: typed})
		_, failures["cursor"] = node.Notes.Sync(ctx, ana.Actor, wire.NoteSync{Cursors: map[string]string{ana.Actor.Person: typed}})
		for field, err := range failures {
			_, expected := wire.Public(err)
			assert.True(t, err == nil || expected, "%s: %v", field, err)
		}
	})
}
