package faults

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestKillingANodeLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	killUnderWrites(t, testenv.Production(t), nil)
}

func TestKillingTheEmbeddedServerLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	killUnderWrites(t, testenv.Embedded(t), nil)
}

func TestKillingPostgresLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	postgres := testenv.StartPostgres(t)
	killUnderWrites(t, store.Config{DatabaseURL: postgres.URL("postgres"), RedisURL: testenv.StartRedis(t).URL}, &postgres.Process)
}

// killUnderWrites kills victim or, if that is nil, the node.
func killUnderWrites(t *testing.T, stores store.Config, victim *testenv.Process) {
	people := signUp(t, stores, 42)
	n := startNode(t, stores)
	if victim == nil {
		victim = &n.Process
	}
	makeTeam(t, n, people[:2])
	l := &ledger{t: t, node: n, author: people[0], reader: people[1], joiners: people[2:], members: map[string][]string{}}
	writers := []func(context.Context){l.saveNote, l.sendMessage, l.addMember, l.revokeToken}
	acknowledged := make([]atomic.Int64, len(writers))
	stop := background(t, len(writers), func(ctx context.Context, i int) {
		writers[i](ctx)
		acknowledged[i].Add(1)
	})
	progress := func() {
		for i := range acknowledged {
			before := acknowledged[i].Load()
			testenv.Eventually(t, func(t require.TestingT) { require.Greater(t, acknowledged[i].Load(), before+1) })
		}
	}
	kills, chance := size(3, 20), random(0)
	for range kills {
		progress()
		time.Sleep(time.Duration(chance.IntN(20_000)) * time.Microsecond)
		victim.Kill()
		victim.Start(t)
	}
	progress()
	stop()

	// So that no cache vouches for what the database lost.
	n.Kill()
	n.Start(t)
	l.audit(t.Context())
	t.Logf("%d kills, %d retries: %d notes, %d messages, %d members and %d revocations", kills, l.retries.Load(), len(l.notes), len(l.messages), l.joins, len(l.revoked))
	require.NotZero(t, l.retries.Load(), "no kill met a write")
}

// ledger makes writes and keeps those that were acknowledged. Each kind has one goroutine.
type ledger struct {
	t              *testing.T
	node           *node
	author, reader person
	joiners        []person
	retries        atomic.Int64

	notes, messages, revoked []string
	members                  map[string][]string // team ids by login
	joins                    int
}

// insist repeats a call until it is acknowledged. Nothing but a 503 may refuse it.
func (l *ledger) insist(ctx context.Context, write func() error) {
	for err := write(); err != nil && ctx.Err() == nil; err = write() {
		if problem, refused := wire.Public(err); refused && problem.Status != http.StatusServiceUnavailable {
			l.t.Errorf("a write was refused with %d: %s", problem.Status, problem)
			return
		}
		l.retries.Add(1)
		time.Sleep(20 * time.Millisecond)
	}
}

// twice also repeats a call that succeeded, as a client does whose answer was lost.
func (l *ledger) twice(ctx context.Context, by person, path string, body, answer any) {
	for range 2 {
		l.insist(ctx, func() error { return by.at(l.node).Do(ctx, http.MethodPost, path, body, answer) })
	}
}

func (l *ledger) saveNote(ctx context.Context) {
	note := wire.NewNote{ID: wire.NewID(), Repo: repoKey, Text: fmt.Sprintf("step%d needs flag%[1]d", len(l.notes))}
	l.twice(ctx, l.author, "/v1/notes", note, nil)
	l.notes = append(l.notes, note.Text)
}

func (l *ledger) sendMessage(ctx context.Context) {
	message := wire.NewMessage{ID: wire.NewID(), To: "@" + l.reader.login, Text: fmt.Sprint("message ", len(l.messages))}
	l.twice(ctx, l.author, "/v1/messages", message, nil)
	l.messages = append(l.messages, message.Text)
}

func (l *ledger) addMember(ctx context.Context) {
	time.Sleep(50 * time.Millisecond) // a person has only so many teams
	owner, guest := l.joiners[l.joins%len(l.joiners)], l.joiners[(l.joins+1)%len(l.joiners)]
	var team wire.Team
	var invite wire.Invite
	l.twice(ctx, owner, "/v1/teams", wire.NewTeam{ID: wire.NewID(), Name: fmt.Sprint("team ", l.joins)}, &team)
	l.insist(ctx, func() (err error) {
		invite, err = owner.at(l.node).Invite(ctx, team.ID)
		return err
	})
	l.twice(ctx, guest, "/v1/invites/"+invite.Code+"/accept", nil, nil)
	for _, member := range []person{owner, guest} {
		l.members[member.login] = append(l.members[member.login], team.ID)
	}
	l.joins++
}

func (l *ledger) revokeToken(ctx context.Context) {
	api := l.author.at(l.node)
	var token wire.Token
	l.insist(ctx, func() error { return api.Do(ctx, http.MethodPost, "/v1/tokens", wire.NewToken{Name: "brief"}, &token) })
	tries := 0
	l.insist(ctx, func() error {
		err := api.Do(ctx, http.MethodDelete, "/v1/tokens/"+token.ID, nil, nil)
		if tries++; tries > 1 && wire.HasCode(err, wire.CodeNotFound) {
			return nil // an earlier try got through
		}
		return err
	})
	l.revoked = append(l.revoked, token.Secret)
}

func (l *ledger) audit(ctx context.Context) {
	t := l.t
	var notes, messages []string
	for after, more := "", true; more; more = after != "" {
		page, err := client.Call[wire.NoteList](ctx, l.author.at(l.node), http.MethodGet, "/v1/notes?limit=500&after="+url.QueryEscape(after), nil)
		require.NoError(t, err)
		for _, note := range page.Notes {
			notes = append(notes, note.Text)
		}
		after = page.Next
	}
	assert.ElementsMatch(t, l.notes, notes)

	for before := ""; ; {
		page, err := l.reader.at(l.node).InboxBefore(ctx, false, before)
		require.NoError(t, err)
		if len(page) == 0 {
			break
		}
		for _, message := range page {
			messages = append(messages, message.Text)
		}
		before = page[0].ID
	}
	assert.ElementsMatch(t, l.messages, messages)

	for _, joiner := range l.joiners {
		me, err := joiner.at(l.node).Me(ctx)
		require.NoError(t, err)
		var teams []string
		for _, team := range me.Teams {
			teams = append(teams, team.ID)
		}
		assert.ElementsMatch(t, l.members[joiner.login], teams)
	}
	for _, token := range l.revoked {
		_, err := client.New(l.node.url, token).Me(ctx)
		assert.True(t, wire.HasCode(err, wire.CodeUnauthorized), "a revoked token got %v", err)
	}
}
