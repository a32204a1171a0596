package sessions

import (
	"time"

	"github.com/brainmod/brainmod/client/workspace"
)

// A subject is something that the person can say yes to.

func holdSubject(file workspace.File) string { return "hold " + string(keyOf(file)) }
func peerSubject(id peerID) string           { return "peer " + string(id) }
func sensitiveSubject(path string) string    { return "sensitive " + path }
func commandSubject(command string) string   { return "command " + command }

// refusal is what `brainmod allow` can name a refused subject by.
type refusal struct {
	Path, Command string
	At            time.Time
}

// never is the expiry of a yes that lasts as long as its session.
var never time.Time

func (s *session) allow(subject string, until time.Time) {
	s.Allowed[subject], s.unsaved = until, true
	delete(s.Refused, subject)
}

func (s *session) allows(subject string) bool {
	_, allowed := s.Allowed[subject]
	return allowed
}

// accepts reports whether the person has chosen to go ahead in spite of this holder.
func (s *session) accepts(c *call, other conflict) bool {
	return c.accepted[other.peer()] || s.allows(peerSubject(other.peer()))
}

// lastRefused reports whether a refusal was part of the session's latest.
func (s *session) lastRefused(refused refusal) bool {
	for _, other := range s.Refused {
		if other.At.After(refused.At) {
			return false
		}
	}
	return true
}

func (r refusal) name(s *session) string {
	if r.Path == "" {
		return r.Command
	}
	return s.argument(r.Path)
}
