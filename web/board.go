package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

// A board is a team's live agents, by repo. It shows a hold for the default
// window, since each person's own window is known only to their machine.
type board struct {
	Repos                         []*boardRepo
	Agents, People, Held, Waiting int
	NeverConnected                []string // logins
	Members                       int
	Unavailable                   bool
}

type boardRepo struct {
	Key, Name string
	Agents    []boardAgent
}

type boardAgent struct {
	wire.Session
	Holds []boardFile // newest first
	Waits []boardFile
}

type boardFile struct {
	Path   string   // empty unless its repo shares paths
	Others []string // the logins of the other sessions that hold it
}

// holding is who holds one file.
type holding struct {
	path     string
	sessions []*wire.Session
}

// Enough to say who is in the way, and bounded when a whole team touches one file.
const namedHolders = 3

// newBoard takes sessions in order of login.
func newBoard(sessions []wire.Session, members []wire.Member) board {
	held := holdings(sessions)
	b := board{Agents: len(sessions), Held: len(held), Members: len(members)}
	for _, member := range members {
		if !member.Connected {
			b.NeverConnected = append(b.NeverConnected, member.Login)
		}
	}
	repos := map[string]*boardRepo{}
	for i := range sessions {
		session := &sessions[i]
		agent := boardAgent{Session: *session}
		for _, file := range heldFiles(session) {
			agent.Holds = append(agent.Holds, held[file.FileRef].seenBy(session))
		}
		for _, file := range session.Waiting {
			agent.Waits = append(agent.Waits, held[file].seenBy(session))
		}
		if len(agent.Waits) > 0 {
			b.Waiting++
		}
		if i == 0 || sessions[i-1].Login != session.Login {
			b.People++
		}
		key := session.Repo.Key
		if repos[key] == nil {
			repos[key] = &boardRepo{Key: key}
		}
		repos[key].Name = cmp.Or(repos[key].Name, session.Repo.Name)
		repos[key].Agents = append(repos[key].Agents, agent)
	}
	b.Repos = slices.SortedFunc(maps.Values(repos), func(a, b *boardRepo) int {
		if a.Key == "" || b.Key == "" {
			return cmp.Compare(b.Key, a.Key) // agents outside a repo come last
		}
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Key, b.Key))
	})
	return b
}

type heldFile struct {
	wire.FileRef
	path string
}

func heldFiles(session *wire.Session) (files []heldFile) {
	for _, touch := range session.Files {
		if !touch.Noticed && time.Duration(touch.AgeSeconds)*time.Second < wire.DefaultWindow {
			files = append(files, heldFile{wire.FileRef{Repo: cmp.Or(touch.Repo, session.Repo.Key), Hash: touch.Hash}, touch.Path})
		}
	}
	return files
}

func holdings(sessions []wire.Session) map[wire.FileRef]holding {
	held := map[wire.FileRef]holding{}
	for i := range sessions {
		for _, file := range heldFiles(&sessions[i]) {
			known := held[file.FileRef]
			held[file.FileRef] = holding{cmp.Or(known.path, file.path), append(known.sessions, &sessions[i])}
		}
	}
	return held
}

func (h holding) seenBy(me *wire.Session) boardFile {
	file := boardFile{Path: h.path}
	for _, other := range h.sessions {
		if len(file.Others) == namedHolders {
			break
		}
		if other != me && !slices.Contains(file.Others, other.Login) {
			file.Others = append(file.Others, other.Login)
		}
	}
	return file
}

// Label names the repo.
func (r *boardRepo) Label() string {
	if r.Key == "" {
		return "Outside a shared repo"
	}
	return repoLabel(r.Key, r.Name)
}

// Tone is the colour of the status.
func (a boardAgent) Tone() string {
	switch a.Status {
	case wire.StatusIdle, "":
		return ""
	case wire.StatusAsking:
		return "warn"
	}
	return "good"
}

// Listed is the holds whose path is shared, as many as a row has room for.
func (a boardAgent) Listed() []boardFile {
	const most = 3
	named := slices.DeleteFunc(slices.Clone(a.Holds), func(file boardFile) bool { return file.Path == "" })
	return named[:min(len(named), most)]
}

// HoldsMore is whether the roster may have left some of its holds out.
func (a boardAgent) HoldsMore() bool { return len(a.Holds) >= wire.HeartbeatFiles }

// Overlaps lists the logins of those who hold any of its files too.
func (a boardAgent) Overlaps() (logins []string) {
	for _, file := range a.Holds {
		logins = append(logins, file.Others...)
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}
