package web

import (
	"cmp"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/brainmod/brainmod/internal/wire"
)

// An open board asks every two seconds, so this is room for eight visible tabs.
const (
	pollsPerSecond = 4
	pollBurst      = 20
	pollers        = 10_000
)

// pollBudget limits a person's board updates, on this node. It is apart from
// their requests, so that an open tab never takes any from their agents.
type pollBudget struct {
	mu     sync.Mutex
	people *lru.Cache[string, *rate.Limiter]
}

func newPollBudget() *pollBudget {
	people, _ := lru.New[string, *rate.Limiter](pollers) // it refuses only a size below one
	return &pollBudget{people: people}
}

func (b *pollBudget) spend(person string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	limiter, known := b.people.Get(person)
	if !known {
		limiter = rate.NewLimiter(pollsPerSecond, pollBurst)
		b.people.Add(person, limiter)
	}
	if limiter.Allow() {
		return nil
	}
	refusal := wire.Errorf(http.StatusTooManyRequests, wire.CodeRateLimited, "too many boards are open; close a few")
	refusal.RetryAfter = 1
	return refusal
}

// boardUpdate answers board.js with the board alone, or with 304 if it is unchanged.
func (s *Site) boardUpdate(v *visit) error {
	if err := v.identify(); err != nil {
		return err
	}
	if !v.signedIn() {
		return cmp.Or(s.Quota.Address(v.ctx, v.r.RemoteAddr), error(signInFirst()))
	}
	if err := s.polls.spend(v.actor.Person); err != nil {
		return err
	}
	page, err := s.loadTeam(v)
	if err != nil {
		return err
	}
	live, err := s.loadBoard(v, page)
	if err != nil {
		return err
	}
	html, err := s.execute("team", "board", live)
	if err != nil {
		return err
	}

	version := `W/"` + digest([]byte(html)) + `"`
	v.w.Header().Set("ETag", version)
	if v.r.Header.Get("If-None-Match") == version {
		v.w.WriteHeader(http.StatusNotModified)
		return nil
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// Whole pages are not compressed: their size would tell of the secrets in them.
	var body io.Writer = v.w
	if strings.Contains(v.r.Header.Get("Accept-Encoding"), "gzip") {
		v.w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(v.w)
		defer compressed.Close()
		body = compressed
	}
	io.WriteString(body, html) //nolint:errcheck // the visitor left
	return nil
}
