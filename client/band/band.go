// Package band lays out what a host draws: the band above the prompt, and the pane.
package band

import (
	"cmp"
	"slices"
	"time"

	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// bandRows is how many sessions the band lists. The pane lists them all.
const bandRows = 4

// State is what one session knows. None of its text has been cleaned.
type State struct {
	Mode    string // the band option
	Link    wire.LinkState
	Problem string // why teammates are not covered
	Repo    string
	Others  []Row
	Unread  int

	// For the pane.
	MyNotes, TeamNotes []wire.Note
	Now                time.Time
}

// Row is another live session.
type Row struct {
	ID, Login, Machine, Agent  string
	Repo, Branch, Status, Path string
	Mine                       bool // it is the same person's
	Here                       bool // it works in this session's repo
	Holds                      int  // how many files it holds
	// Awaits are files of ours that it waits for, and Blocks are files of its own that we wait for.
	Awaits, Blocks []string
}

// Band returns the lines above the prompt.
func Band(state State, columns int) []wire.Line {
	quiet := len(state.Others) == 0 && state.Problem == "" && state.Unread == 0
	if state.Mode == options.Off || state.Mode == options.Others && quiet {
		return []wire.Line{}
	}
	rows, top := ordered(state.Others), headline(state)
	if len(rows) > bandRows {
		rows = rows[:bandRows]
		if hinted := add(top, "/brain lists all", wire.Dim); width(hinted) <= columns {
			top = hinted
		}
	}
	return fit(append([]wire.Line{top}, table(rows, columns)...), columns)
}

// Pane returns the lines of the /brain pane.
func Pane(state State, columns int) []wire.Line {
	var lines []wire.Line
	section := func(title, empty string, body []wire.Line) {
		if len(body) == 0 {
			body = []wire.Line{{{Text: empty, Tone: wire.Dim}}}
		}
		lines = slices.Concat(lines, []wire.Line{{}, {{Text: title, Tone: wire.Strong}}}, body)
	}
	section("My notes here", "None yet. Save one with /brain note <text>.", notes(state.MyNotes, state.Now))
	section("Recent team notes", "None yet. Share one with /brain promote <id>.", notes(state.TeamNotes, state.Now))
	section("Online", "No other agent is live.", table(ordered(state.Others), columns))
	return fit(lines[1:], columns)
}

// headline puts the most urgent first, since a narrow screen cuts off its end.
func headline(state State) wire.Line {
	line := wire.Line{{Text: "brainmod", Tone: wire.Dim}}
	switch {
	case state.Problem != "" && state.Link == wire.LinkOffline:
		line = add(line, "offline", wire.Bad)
	case state.Problem != "":
		line = add(line, "unprotected", wire.Bad)
	}
	if state.Unread > 0 {
		line = add(line, text.Count(state.Unread, "new message"), wire.Warn)
	}
	switch {
	case state.Problem != "":
		return add(line, text.Line(state.Problem), wire.Dim)
	case state.Link == wire.LinkConnecting:
		return add(line, "connecting…", wire.Dim)
	case len(state.Others) == 0:
		line = add(line, "no other agents", wire.Dim)
	default:
		line = add(line, text.Count(len(state.Others), "other agent"), wire.Dim)
	}
	if state.Link == wire.LinkLocal {
		line = add(line, "this machine only", wire.Dim)
	}
	return line
}

func add(line wire.Line, words string, tone wire.Tone) wire.Line {
	return slices.Concat(line, wire.Line{{Text: " · ", Tone: wire.Dim}, {Text: words, Tone: tone}})
}

// ordered puts what concerns this session first, and otherwise keeps rows still as statuses change.
func ordered(rows []Row) []Row {
	rank := func(row Row) int {
		switch {
		case len(row.Awaits)+len(row.Blocks) > 0:
			return 0
		case row.Here:
			return 1
		}
		return 2
	}
	return slices.SortedFunc(slices.Values(rows), func(a, b Row) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Login, b.Login), cmp.Compare(a.ID, b.ID))
	})
}

func notes(all []wire.Note, now time.Time) (lines []wire.Line) {
	for _, note := range all {
		line := wire.Line{{Text: text.Line(note.ShortID()) + gap, Tone: wire.Dim}}
		if note.Team != "" && note.Author != "" {
			line = append(line, wire.Span{Text: text.Line(note.Author) + gap, Tone: wire.Dim})
		}
		if note.At(now).Stale {
			line = append(line, wire.Span{Text: "stale" + gap, Tone: wire.Warn})
		}
		lines = append(lines, append(line, wire.Span{Text: text.Line(note.Text)}))
	}
	return lines
}
