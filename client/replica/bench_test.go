package replica_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/noterule"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

// sentence draws words with the long tail of natural language.
func sentence(random *rand.Rand, length int) string {
	zipf, words := rand.NewZipf(random, 1.1, 10, 50_000), make([]string, length)
	for i := range words {
		words[i] = fmt.Sprintf("w%x", zipf.Uint64())
	}
	return strings.Join(words, " ")
}

// fill writes a person's notes straight into the server's tables, all in one repo.
func fill(b *testing.B, w *world, person testserver.Person, notes int) {
	ctx, random := b.Context(), rand.New(rand.NewPCG(1, 2))
	first, err := w.Notes.Save(ctx, person.Actor, wire.NewNote{Text: "first", Repo: "acme/api"})
	require.NoError(b, err)
	db, err := store.OpenDB(ctx, w.stores)
	require.NoError(b, err)
	defer db.Close()
	require.NoError(b, db.Tx(ctx, func(tx *sql.Tx) error {
		for seq := 2; seq <= notes; seq++ {
			note := first.Note
			note.ID, note.Text, note.Area = wire.NewID(), sentence(random, 40), fmt.Sprint("src/", seq%500)
			note.CreatedAt = note.CreatedAt.AddDate(0, 0, -random.IntN(1000))
			body, err := json.Marshal(note)
			require.NoError(b, err)
			_, err = tx.ExecContext(ctx, `INSERT INTO notes VALUES ($1, $2, $3, $2, TRUE, $4, $5, $6, '', 'note', '', NULL, $7)`,
				note.ID, person.Actor.Person, seq, string(body), noterule.Fingerprint(note), note.Repo, note.CreatedAt.UnixMilli())
			require.NoError(b, err)
		}
		for _, table := range []string{"brains", "brain_writes"} {
			_, err := tx.ExecContext(ctx, `UPDATE `+table+` SET seq = $1`, notes)
			require.NoError(b, err)
		}
		return nil
	}))
}

// BenchmarkLargeBrain follows one repo's notes from the server to a prompt.
func BenchmarkLargeBrain(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			w, ctx, random := newWorld(b), b.Context(), rand.New(rand.NewPCG(3, 4))
			ana := w.Person("ana")
			fill(b, w, ana, size)
			measure := func(name string, work func() (any, error)) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						_, err := work()
						require.NoError(b, err)
					}
				})
			}
			query := func() wire.NoteSearch { return wire.NoteSearch{Query: sentence(random, 8)} }
			measure("server first search", func() (any, error) {
				w.Stop()
				w.Node = w.Peer()
				return w.Notes.Search(ctx, ana.Actor, query())
			})
			measure("server search", func() (any, error) { return w.Notes.Search(ctx, ana.Actor, query()) })
			measure("server list", func() (any, error) { return w.Notes.List(ctx, ana.Actor, wire.NotePage{}) })
			measure("server list stale", func() (any, error) {
				return w.Notes.List(ctx, ana.Actor, wire.NotePage{NoteFilter: wire.NoteFilter{Stale: true}})
			})
			measure("server activity", func() (any, error) { return w.Notes.Activity(ctx, ana.Actor) })

			var m *machine
			measure("first sync", func() (any, error) { m = w.machine(ana); return nil, nil })
			if m == nil {
				m = w.machine(ana)
			}
			measure("idle sync", func() (any, error) { return nil, m.Sync(ctx) })
			measure("start", func() (any, error) { m.restart(); return nil, nil })
			measure("start and index", func() (any, error) { m.restart(); return m.Search(ctx, query()) })
			measure("recall", func() (any, error) { return m.Recall(api.Key, sentence(random, 50), nil, 3, noneGiven), nil })
			given := func(string) bool { return true }
			measure("covering", func() (any, error) { return m.Covering(api.Key, []string{"src/7/a.go"}, given), nil })
			measure("list", func() (any, error) { return m.List(ctx, wire.NotePage{}) })
			measure("list stale", func() (any, error) { return m.List(ctx, wire.NotePage{NoteFilter: wire.NoteFilter{Stale: true}}) })
			measure("recent", func() (any, error) { mine, _ := m.Recent(api.Key, 5); return mine, nil })
			measure("pending", func() (any, error) { waiting, _ := m.Pending(); return waiting, nil })
			measure("watch", func() (any, error) { return m.CheckPins(ctx, api), nil })
			measure("save and sync", func() (any, error) { m.note(sentence(random, 40)); return nil, m.Sync(ctx) })
		})
	}
}
