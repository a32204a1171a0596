package sessions

import (
	"context"
	"slices"
	"time"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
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

func (r refusal) name(s *session) string {
	if r.Path == "" {
		return r.Command
	}
	return s.argument(r.Path)
}

// lastRefusal is when the session was last refused anything.
func (s *session) lastRefusal() (last time.Time) {
	for _, refused := range s.Refused {
		if refused.At.After(last) {
			last = refused.At
		}
	}
	return last
}

// Allow is the person's "Go anyway" for files or, with none named, for whatever
// was last refused here. It returns what it allowed.
func (b *Sessions) Allow(ctx context.Context, request wire.FileRequest) ([]string, error) {
	a := b.identify(ctx, request)
	if a.agent {
		return nil, wire.Forbidden("only the person can allow this, from a terminal of their own")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var allowed []string
	for s := range b.live() {
		var subjects []string
		last := s.lastRefusal()
		for subject, refused := range s.Refused {
			named := a.names(refused.Path) || refused.Command != "" && slices.Contains(request.Files, refused.Command) ||
				slices.ContainsFunc(a.files, func(file workspace.File) bool { return holdSubject(file) == subject })
			if named || len(a.files) == 0 && a.meant(s) && refused.At.Equal(last) {
				subjects, allowed = append(subjects, subject), append(allowed, refused.name(s))
			}
		}
		for _, subject := range subjects {
			s.allow(subject, b.Now().Add(s.options.Window))
		}
	}
	if len(allowed) == 0 {
		allowed = b.allowAhead(a)
	}
	if len(allowed) == 0 {
		return nil, wire.NotFound("no agent here was refused anything, so there is nothing to allow")
	}
	b.notify()
	slices.Sort(allowed)
	return slices.Compact(allowed), nil
}

// allowAhead allows files that no session has been refused yet.
func (b *Sessions) allowAhead(a asker) (allowed []string) {
	for s := range b.live() {
		for _, file := range a.files {
			if a.meant(s) {
				until := b.Now().Add(s.options.Window)
				s.allow(holdSubject(file), until)
				s.allow(sensitiveSubject(file.Abs), until)
				allowed = append(allowed, s.argument(file.Abs))
			}
		}
	}
	return allowed
}
