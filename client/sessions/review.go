package sessions

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// When the server disagrees that a file is free, it is asked again after this long.
const recheckAfter = time.Second

// wait is a session's place in line for a held file.
type wait struct {
	File  workspace.File
	Since time.Time

	lastHeard []conflict
	recheck   time.Time
}

// warn tells a session, once, of the changes that its edit went past.
func (b *Sessions) warn(s *session, c *call, found []conflict) {
	var news []conflict
	for _, other := range found {
		// What a finished session of one's own left in this very checkout is no surprise.
		own := other.Ended && other.Login == "" && other.root == other.file.Repo.Root
		chosen := c.accepted[other.peer()] || s.allows(holdSubject(other.file))
		if b.firstOverlap(s, other) && !own && !chosen {
			news = append(news, other)
		}
	}
	if c.mode(s) != options.Off {
		b.tellOverlaps(s, news)
	}
}

func (b *Sessions) firstOverlap(s *session, other conflict) bool {
	return s.first(b.Now(), "overlap", string(other.peer()), string(keyOf(other.file)))
}

func (b *Sessions) tellOverlaps(s *session, news []conflict) {
	if len(news) == 0 {
		return
	}
	s.notice("Overlap: " + b.account(news, " "))
	s.inform("brainmod: another agent also changed a file that you changed, so expect a merge conflict. Keep your change there small, and tell the person.\n" +
		text.Fence("overlap", b.account(news, "\n")))
}

// review tells sessions what others' doings mean for them. Unlocked.
func (b *Sessions) review() {
	b.mu.Lock()
	defer b.mu.Unlock()
	unreviewed := b.unreviewed
	b.unreviewed = false
	told := false
	for _, s := range slices.Collect(b.live()) {
		before := len(s.Notices)
		b.announce(s)
		if unreviewed && len(s.Touches) > 0 {
			b.reviewOthers(s)
		}
		b.reviewWaits(s)
		told = told || len(s.Notices) != before
	}
	if told {
		b.notify()
	}
}

// reviewOthers looks for newcomers to a session's files, and for those who wait for them.
func (b *Sessions) reviewOthers(s *session) {
	now, window := b.Now(), s.options.Window
	var news []conflict
	for _, p := range b.others(s) {
		fewer := s.Touches
		if len(p.Touches) < len(fewer) {
			fewer = p.Touches
		}
		for key := range fewer {
			if mine, theirs := s.Touches[key], p.Touches[key]; mine.within(window, now) && theirs.within(window, now) {
				if other := p.conflict(mine.File, theirs, now); b.firstOverlap(s, other) {
					news = append(news, other)
				}
			}
		}
		b.tellWaiter(s, p)
	}
	if s.mode() != options.Off {
		b.tellOverlaps(s, news)
	}
}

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

// reviewWaits tells a session of the files that came free. It may let go of the lock.
func (b *Sessions) reviewWaits(s *session) {
	var freed []string
	for key, w := range maps.Clone(s.Waits) {
		if len(b.holders(b.life, s, w)) == 0 && s.Waits[key] == w {
			delete(s.Waits, key)
			freed = append(freed, s.argument(w.File.Abs))
		}
	}
	if len(freed) == 0 {
		return
	}
	slices.Sort(freed)
	files := abridge(freed, len(freed), ", ")
	s.notice("Free now: " + files + ". You can try the edit again.")
	s.inform("brainmod: no longer busy: " + files + ". Read it again before you edit it.")
	s.unsaved = true
	b.publish(s)
}

// holders returns what still holds a file. The roster's word that it is free is
// checked with the server, letting go of the lock, as the roster lists only the newest touches.
func (b *Sessions) holders(ctx context.Context, s *session, w *wait) []conflict {
	files := []workspace.File{w.File}
	holding := func(found []conflict) []conflict {
		return slices.DeleteFunc(found, func(c conflict) bool { return !c.holds() })
	}
	if s.has(keyOf(w.File), b.Now()) {
		return nil
	}
	if known := holding(b.conflicts(s, files, slices.Values(b.others(s)))); len(known) > 0 || !w.File.Shared || !b.linked(s) {
		return known
	}
	if time.Now().Before(w.recheck) {
		return w.lastHeard
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.Patience)
	defer cancel()
	check := s.request(files)
	check.Check, check.Paths = true, nil
	grant, _ := b.ask(ctx, s, check) // with no server, the roster's word stands
	if w.lastHeard = holding(b.granted(grant, files)); len(w.lastHeard) > 0 {
		w.recheck = time.Now().Add(recheckAfter)
	}
	return w.lastHeard
}

func paths(files []workspace.File) []string {
	all := make([]string, len(files))
	for i, file := range files {
		all[i] = file.Path
	}
	return all
}
