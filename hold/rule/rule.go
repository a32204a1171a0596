// Package rule is the hold rule as a pure function. The daemon decides with it
// when there is no server; the server runs its twin, in Lua, inside Redis.
package rule

import (
	"slices"
	"time"
)

// Touch says that a session changed a file.
type Touch struct {
	Session, File string // any names that are unique
	At            time.Time
	Ended         bool // the session is over
	Noticed       bool // the change was seen only after a command ran
}

// Decide returns the touches that hold files against the session me, and those
// that only warn it, as indexes into touches, newest first. A touch counts while
// its age is below window. Nothing holds or warns about a file that me touched
// within the window too, unless that touch was only noticed.
func Decide(me string, files []string, touches []Touch, window time.Duration, now time.Time) (holds, warns []int) {
	recent := func(touch Touch) bool { return now.Sub(touch.At) < window }
	asked := make(map[string]bool, len(files))
	for _, file := range files {
		asked[file] = true
	}
	for _, touch := range touches {
		if touch.Session == me && !touch.Noticed && recent(touch) {
			delete(asked, touch.File)
		}
	}
	for i, touch := range touches {
		switch {
		case touch.Session == me || !asked[touch.File] || !recent(touch):
		case touch.Ended || touch.Noticed:
			warns = append(warns, i)
		default:
			holds = append(holds, i)
		}
	}
	newestFirst := func(a, b int) int { return touches[b].At.Compare(touches[a].At) }
	slices.SortStableFunc(holds, newestFirst)
	slices.SortStableFunc(warns, newestFirst)
	return holds, warns
}
