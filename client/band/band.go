// Package band lays out what a host draws: the band above the prompt, and the pane.
package band

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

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
	rows := ordered(state.Others)
	shown := rows[:min(len(rows), bandRows)]
	lines := append([]wire.Line{headline(state)}, table(shown)...)
	if more := len(rows) - len(shown); more > 0 {
		lines = append(lines, wire.Line{{Text: fmt.Sprintf("  and %d more · /brain lists them", more), Tone: wire.Dim}})
	}
	return fit(lines, columns)
}

// Pane returns the lines of the /brain pane.
func Pane(state State, columns int) []wire.Line {
	lines := []wire.Line{headline(state)}
	section := func(title, empty string, body []wire.Line) {
		if len(body) == 0 {
			body = []wire.Line{{{Text: "  " + empty, Tone: wire.Dim}}}
		}
		lines = append(append(lines, wire.Line{}, wire.Line{{Text: title, Tone: wire.Strong}}), body...)
	}
	section("My notes here", "None yet. Save one with /brain note <text>.", notes(state.MyNotes))
	section("Recent team notes", "None yet. Share one with /brain promote <id>.", notes(state.TeamNotes))
	section("Online", "No other agent is live.", table(ordered(state.Others)))
	return fit(lines, columns)
}

func headline(state State) wire.Line {
	line := wire.Line{{Text: "brainmod", Tone: wire.Dim}}
	add := func(words string, tone wire.Tone) {
		line = append(line, wire.Span{Text: " · ", Tone: wire.Dim}, wire.Span{Text: words, Tone: tone})
	}
	if state.Unread > 0 {
		add(text.Count(state.Unread, "unread message"), wire.Warn)
	}
	switch {
	case state.Problem != "" && state.Link == wire.LinkOffline:
		add("offline", wire.Bad)
		add(text.Line(state.Problem), wire.Dim)
	case state.Problem != "":
		add("unprotected", wire.Bad)
		add(text.Line(state.Problem), wire.Dim)
	case len(state.Others) == 0:
		add("no other agents", wire.Dim)
	default:
		add(text.Count(len(state.Others), "other agent"), wire.Dim)
	}
	if state.Link == wire.LinkLocal {
		add("this machine only", wire.Dim)
	}
	return line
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

func table(rows []Row) (lines []wire.Line) {
	for _, row := range rows {
		mark, who := wire.Span{Text: "● ", Tone: wire.Good}, text.Line(row.Login)
		if row.Status == wire.StatusIdle {
			mark = wire.Span{Text: "○ ", Tone: wire.Dim}
		}
		if row.Mine {
			who = "you"
		}
		line := wire.Line{
			mark, {Text: who, Tone: wire.Strong},
			{Text: "  " + text.Line(row.Repo+" "+row.Branch), Tone: wire.Dim},
			{Text: "  " + text.Line(row.Status+" "+row.Path)},
		}
		switch {
		case len(row.Awaits) > 0:
			line = append(line, wire.Span{Text: "  waits for " + text.Line(strings.Join(row.Awaits, ", ")), Tone: wire.Warn})
		case len(row.Blocks) > 0:
			line = append(line, wire.Span{Text: "  holds " + text.Line(strings.Join(row.Blocks, ", ")), Tone: wire.Warn})
		case row.Holds > 0 && row.Here:
			line = append(line, wire.Span{Text: "  holds " + text.Count(row.Holds, "file"), Tone: wire.Dim})
		}
		lines = append(lines, line)
	}
	return lines
}

func notes(all []wire.Note) (lines []wire.Line) {
	for _, note := range all {
		lines = append(lines, wire.Line{{Text: "  " + note.ShortID() + "  ", Tone: wire.Dim}, {Text: text.Line(note.Text)}})
	}
	return lines
}

func fit(lines []wire.Line, columns int) []wire.Line {
	for i, line := range lines {
		room := columns
		for j := range line {
			line[j].Text = text.Fit(line[j].Text, room)
			room -= uniseg.StringWidth(line[j].Text)
		}
		lines[i] = line
	}
	return lines
}
