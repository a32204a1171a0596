package web

import (
	"net/http"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/brainmod/brainmod/internal/wire"
)

// An open board asks every two seconds, so this is room for eight visible tabs.
const (
	budgetPerSecond = 4
	budgetBurst     = 20
	budgetBrowsers  = 10_000
)

// budget limits what each browser asks of the reserved routes, on this node.
type budget struct {
	mu       sync.Mutex
	browsers *lru.Cache[string, *rate.Limiter] // by token id
}

func newBudget() *budget {
	browsers, _ := lru.New[string, *rate.Limiter](budgetBrowsers) // it refuses only a size below one
	return &budget{browsers: browsers}
}

func (b *budget) spend(token string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	limiter, known := b.browsers.Get(token)
	if !known {
		limiter = rate.NewLimiter(budgetPerSecond, budgetBurst)
		b.browsers.Add(token, limiter)
	}
	if limiter.Allow() {
		return nil
	}
	refusal := wire.Errorf(http.StatusTooManyRequests, wire.CodeRateLimited, "this browser is asking too often; close a few tabs and try again")
	refusal.RetryAfter = 1
	return refusal
}
