package faults

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/client/link"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

// visit is the short life of a machine: a new token, socket and session, a claim, a note and a message.
func visit(ctx context.Context, n *node, by person, number int) error {
	token, err := client.Call[wire.Token](ctx, by.at(n), http.MethodPost, "/v1/tokens", wire.NewToken{Name: "visit"})
	if err != nil {
		return err
	}
	api := client.New(n.url, token.Secret)
	w := openWatcher(api)
	defer w.close()
	if _, err := w.link.Claim(ctx, wire.Claim{Session: w.id, Repo: repoKey, Files: []string{fileHash(number)}}); err != nil {
		return errors.Join(err, api.Do(ctx, http.MethodDelete, "/v1/tokens/current", nil, nil))
	}
	w.link.Send(wire.Up{End: w.id})
	note, err := client.Call[wire.Note](ctx, api, http.MethodPost, "/v1/notes", wire.NewNote{Repo: repoKey, Text: fmt.Sprint("visit", number)})
	if err != nil {
		return err
	}
	err = errors.Join(
		api.Do(ctx, http.MethodPost, "/v1/notes/search", wire.NoteSearch{Query: note.Text}, nil),
		api.Do(ctx, http.MethodDelete, "/v1/notes/"+note.ID, nil, nil),
		api.Do(ctx, http.MethodPost, "/v1/messages", wire.NewMessage{To: "all", Text: note.Text}, nil),
		api.Do(ctx, http.MethodDelete, "/v1/sessions/"+w.id, nil, nil),
	)
	if number%2 == 0 { // the others are closed by the server
		w.close()
	}
	return errors.Join(err, api.Do(ctx, http.MethodDelete, "/v1/tokens/current", nil, nil))
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	stores := testenv.Production(t)
	people := signUp(t, stores, 4)
	nodes := []*node{startNode(t, stores)}
	makeTeam(t, nodes[0], people)
	nodes = append(nodes, startNode(t, stores))
	redis := dialRedis(t, stores.RedisURL)
	residents := []*watcher{watch(t, people[0].at(nodes[0])), watch(t, people[1].at(nodes[1]))}

	var begun, finished atomic.Int64
	// churn lasts for both this long and this many visits.
	churn := func(lasting time.Duration, visits int64) {
		goal := finished.Load() + visits
		stop := background(t, len(people), func(ctx context.Context, i int) {
			number := int(begun.Add(1))
			if err := visit(ctx, nodes[number/2%len(nodes)], people[i], number); err == nil {
				finished.Add(1)
			} else if !errors.Is(err, link.ErrOffline) && !wire.HasCode(err, wire.CodeUnavailable) {
				assert.NoError(t, err)
			}
			time.Sleep(size(0, 200*time.Millisecond))
		})
		time.Sleep(lasting)
		for finished.Load() < goal {
			before := finished.Load()
			testenv.Eventually(t, func(t require.TestingT) { require.Greater(t, finished.Load(), before) })
		}
		stop()
	}
	// A leak of one for each visit would exceed these allowances, which are for connection pools and the collector.
	allowances := map[string]int{"go_goroutines": 60, "process_open_fds": 60, "go_gc_heap_live_bytes": size(12<<20, 4<<20), "Redis keys": 4}
	measure := func(t require.TestingT) map[string]int {
		keys, err := redis.DBSize(context.Background()).Result()
		require.NoError(t, err)
		figures := map[string]int{"Redis keys": int(keys)}
		for _, n := range nodes {
			require.EqualValues(t, 1, n.metric(t, "brainmod_sockets"))
			for _, name := range []string{"go_goroutines", "process_open_fds", "go_gc_heap_live_bytes"} {
				figures[name] = max(figures[name], int(n.metric(t, name)))
			}
		}
		return figures
	}

	var first, latest map[string]int
	churn(size(0, time.Minute), 40)
	testenv.Eventually(t, func(t require.TestingT) { first = measure(t) })
	t.Logf("%5d visits: %v", finished.Load(), first)
	for range size(1, 9) {
		churn(size(0, time.Minute), 200)
		testenv.Eventually(t, func(t require.TestingT) {
			latest = measure(t)
			for name, allowance := range allowances {
				require.LessOrEqual(t, latest[name], first[name]+allowance, name)
			}
		})
		t.Logf("%5d visits: %v; Redis holds %s", finished.Load(), latest, redis.InfoMap(t.Context(), "memory").Item("Memory", "used_memory_human"))
	}
	for _, w := range residents {
		testenv.Eventually(t, func(t require.TestingT) { require.Equal(t, wire.LinkOnline, w.link.Status().State) })
	}
	t.Logf("%d of %d visits were finished", finished.Load(), begun.Load())
}
