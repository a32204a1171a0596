package sessions

import (
	"maps"
	"slices"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

// tellWaiter tells a session that p waits for its files, or that each waits for the other.
func (b *Sessions) tellWaiter(s *session, p *peer) {
	wanted := b.awaitedBy(s, p)
	if len(wanted) == 0 {
		return
	}
	who := b.who(wire.Holder{Login: p.Login, Machine: p.Machine})
	files := abridge(paths(wanted), len(wanted), ", ")
	arguments := s.arguments(wanted)
	release := "`brainmod release " + arguments + "`"
	if s.first(b.Now(), "waiter", string(p.id()), files) {
		s.notice(who + " is waiting for " + files + ". When you are done, " + s.command("release "+arguments) + " lets them go on.")
		s.inform("brainmod: another agent waits for what you changed. When you have finished with it, run " + release + ".")
	}
	if held := b.heldBy(s, p); len(held) > 0 && s.first(b.Now(), "deadlock", string(p.id()), files) {
		s.notice("You and " + who + " are waiting for each other: you for " + held[0].Path + ", they for " + files + ". One of you should release or go anyway.")
		s.inform("brainmod: you and another agent are waiting for each other, so waiting longer will not help. Run " + release + " if you can, or tell the person.")
	}
}

// awaitedBy returns the files of s that p waits for.
func (b *Sessions) awaitedBy(s *session, p *peer) (files []workspace.File) {
	for _, ref := range p.Waiting {
		if t := s.Touches[refKey(ref.Repo, ref.Hash)]; t.within(wire.MaxWindow, b.Now()) && !t.Noticed {
			files = append(files, t.File)
		}
	}
	return files
}

// heldBy returns the files of p that s waits for.
func (b *Sessions) heldBy(s *session, p *peer) (files []workspace.File) {
	for _, key := range slices.Sorted(maps.Keys(s.Waits)) {
		if t := p.Touches[key]; t.within(s.options.Window, b.Now()) && !t.Noticed {
			files = append(files, s.Waits[key].File)
		}
	}
	return files
}
