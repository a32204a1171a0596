// Package hold owns the check-and-claim that keeps two sessions off one file, and its release.
package hold

import (
	_ "embed"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/presence"
)

var (
	//go:embed claim.lua
	claimSource string
	//go:embed release.lua
	releaseSource string
)

// Holds grants claims.
type Holds struct {
	presence       *presence.Presence
	now            func() time.Time
	claim, release *redis.Script

	granted, forced, refused atomic.Uint64
}

// New returns the holds on the touches in sessions.
func New(sessions *presence.Presence, now func() time.Time) *Holds {
	return &Holds{presence: sessions, now: now, claim: presence.Script(claimSource), release: presence.Script(releaseSource)}
}

// Stats count the claims that this node has answered, leaving out mere checks.
type Stats struct {
	Granted uint64 // nobody held the files
	Forced  uint64 // granted although somebody did
	Refused uint64
}

// Stats returns the counts since the node started.
func (h *Holds) Stats() Stats {
	return Stats{Granted: h.granted.Load(), Forced: h.forced.Load(), Refused: h.refused.Load()}
}

func (h *Holds) count(grant wire.Grant) {
	switch {
	case !grant.Granted:
		h.refused.Add(1)
	case len(grant.Holders) > 0:
		h.forced.Add(1)
	default:
		h.granted.Add(1)
	}
}

func checkFiles(hashes []string) error {
	return presence.CheckEach("files", hashes, wire.MaxTouches, func(hash string) error { return presence.CheckHash("", hash) })
}
