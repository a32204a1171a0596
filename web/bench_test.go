package web_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

// BenchmarkPages times whole requests on Postgres and Redis. Everyone has two agents, each with ten touches.
func BenchmarkPages(b *testing.B) {
	for _, size := range []struct{ people, notes int }{{5, 100}, {500, 100_000}} {
		b.Run(fmt.Sprintf("%d people, %d notes", size.people, size.notes), func(b *testing.B) {
			stores := testenv.Production(b)
			node := testserver.Start(b, stores)
			var people []testserver.Person
			for i := range size.people {
				people = append(people, node.Person(fmt.Sprint("person-", i)))
			}
			team := node.Team("core", people[0], people[1:]...)
			random := rand.New(rand.NewPCG(1, 2))
			fillBrain(b, node, stores, team, people, size.notes, random)
			startAgents(b, people, random)

			owner := signedIn(b, node, people[0])
			for name, path := range map[string]string{
				"team": "/teams/" + team.ID, "notes": "/notes", "stale": "/notes?stale=yes",
				"search": "/notes?q=word12+word345", "activity": "/notes/activity", "new": "/notes/new",
			} {
				b.Run(name, func(b *testing.B) {
					began := time.Now()
					shown := owner.get(path)
					first := time.Since(began)
					for b.Loop() {
						require.Equal(b, http.StatusOK, owner.get(path).status)
					}
					b.ReportMetric(float64(len(shown.html))/1000, "kB/page")
					b.ReportMetric(float64(first.Milliseconds()), "ms/first")
				})
			}
			b.Run("board, shared by its viewers", func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					viewer := withToken(b, node, browserToken(b, node, people[0])) // each has a budget
					b.StartTimer()
					require.Equal(b, http.StatusOK, viewer.get("/teams/"+team.ID+"/board").status)
				}
			})
		})
	}
}

func startAgents(b *testing.B, people []testserver.Person, random *rand.Rand) {
	for _, person := range people {
		for _, session := range []string{"one", "two"} {
			heartbeat := wire.Heartbeat{Machine: "laptop", Agent: "claude", Status: "Edit", Repo: repo(fmt.Sprint("acme/repo", random.IntN(40)), "main")}
			for range 10 {
				heartbeat.Files = append(heartbeat.Files, shared(fmt.Sprintf("src/file%d.go", random.IntN(5000))))
			}
			beat(b, person, session, heartbeat)
		}
	}
}

// fillBrain saves up to 1,000 notes, and has Postgres copy them under other authors for the rest.
func fillBrain(b *testing.B, node *testserver.Node, config store.Config, team wire.Team, people []testserver.Person, count int, random *rand.Rand) {
	saved := min(count, 1000)
	for range saved {
		var words strings.Builder
		for range 20 {
			fmt.Fprintf(&words, "word%d ", random.IntN(5000))
		}
		note := wire.NewNote{Text: words.String(), Repo: fmt.Sprint("acme/repo", random.IntN(40)), Team: team.ID}
		if random.IntN(20) == 0 {
			note.ExpiresAt = node.Clock.Now().Add(time.Millisecond)
		}
		saveNote(b, node, people[random.IntN(len(people))].Actor, note)
		node.Clock.Advance(time.Millisecond)
	}
	stores, err := store.Open(b.Context(), config)
	require.NoError(b, err)
	defer stores.Close()
	for _, statement := range []string{
		fmt.Sprintf(`
			INSERT INTO notes (id, brain_id, seq, author_id, signed, body, fingerprint, repo, repo_name, kind, tags, check_from, created_at)
			SELECT id || n, brain_id, seq + n * %d, (SELECT array_agg(id) FROM people)[1 + (seq * 7 + n * n) %% %d], signed,
				replace(body, id, id || n), fingerprint || n, repo, repo_name, kind, tags, check_from, created_at - n * %[1]d
			FROM notes, generate_series(1, %[3]d) n`, saved, len(people), count/saved-1),
		`UPDATE brains SET seq = (SELECT max(seq) FROM notes)`,
		`VACUUM ANALYZE`,
	} {
		_, err = stores.DB.ExecContext(b.Context(), statement)
		require.NoError(b, err)
	}
	saveNote(b, node, people[0].Actor, wire.NewNote{Text: "The last write", Team: team.ID})
}
