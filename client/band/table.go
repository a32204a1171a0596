package band

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	gap = "  "
	// markRoom is for the dot that starts a row.
	markRoom = 2
	// What a session does comes last, so that no column moves when it changes. The fixed
	// columns add detail only while they leave it wideRoom, and never take over fixedPercent.
	wideRoom     = 40
	fixedPercent = 60
)

// detail is how much the columns say. A table uses the most that fits.
type detail int

const (
	brief detail = iota
	owned        // also the repo's owner
	full         // also the machine
)

// table lays sessions out in columns: who, machine, repo, branch, and what it does.
func table(rows []Row, columns int) (lines []wire.Line) {
	cells, widths := layout(rows, columns)
	for i, row := range rows {
		line := wire.Line{{Text: "● ", Tone: wire.Good}}
		if row.Status == wire.StatusIdle {
			line = wire.Line{{Text: "○ ", Tone: wire.Dim}}
		}
		for j, cell := range cells[i] {
			if widths[j] > 0 {
				cell.Text = text.Fit(cell.Text, widths[j])
				cell.Text += strings.Repeat(" ", widths[j]-uniseg.StringWidth(cell.Text)) + gap
				line = append(line, cell)
			}
		}
		lines = append(lines, append(line, activity(row, columns-width(line))...))
	}
	return lines
}

// layout returns the cells of the fixed columns, and the width of each.
func layout(rows []Row, columns int) (cells []wire.Line, widths []int) {
	for _, level := range []detail{full, owned, brief} {
		if cells, widths = measure(rows, level); total(widths) <= columns-markRoom-wideRoom {
			return cells, widths
		}
	}
	for total(widths) > max(columns, 0)*fixedPercent/100 {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return cells, widths
}

func measure(rows []Row, level detail) (cells []wire.Line, widths []int) {
	for _, row := range rows {
		line := describe(row, level)
		if widths == nil {
			widths = make([]int, len(line))
		}
		for j := range line {
			line[j].Text = text.Line(line[j].Text)
			widths[j] = max(widths[j], uniseg.StringWidth(line[j].Text))
		}
		cells = append(cells, line)
	}
	return cells, widths
}

func total(widths []int) (sum int) {
	for _, w := range widths {
		if w > 0 {
			sum += w + len(gap)
		}
	}
	return sum
}

func describe(row Row, level detail) wire.Line {
	who, machine, repo := row.Login, "", row.Repo
	if row.Mine {
		who = "you"
	}
	if row.Agent != "" && row.Agent != "claude" {
		who += " (" + row.Agent + ")"
	}
	if level == full && row.Login != "" {
		machine = row.Machine
	}
	if level < owned {
		repo = lastPart(repo)
	}
	place := wire.Dim
	if row.Here {
		place = wire.Plain
	}
	return wire.Line{
		{Text: who, Tone: wire.Strong},
		{Text: machine, Tone: wire.Dim},
		{Text: repo, Tone: place},
		{Text: row.Branch, Tone: place},
	}
}

// activity is the fullest account of a session's status and holds that fits.
func activity(row Row, room int) wire.Line {
	status := func(file string) wire.Line {
		if row.Status == wire.StatusIdle {
			return wire.Line{{Text: row.Status, Tone: wire.Dim}}
		}
		return wire.Line{{Text: text.Line(row.Status + " " + file)}}
	}
	whole, short, bare := status(row.Path), status(lastPart(row.Path)), status("")
	choices := []wire.Line{whole, short, bare}
	if wait := waiting(row, lastPart); wait != "" {
		choices = []wire.Line{add(whole, waiting(row, path.Clean), wire.Warn), add(bare, wait, wire.Warn), {{Text: wait, Tone: wire.Warn}}}
	} else if row.Here && row.Holds > 0 {
		choices = slices.Insert(choices, 0, add(whole, "holds "+text.Count(row.Holds, "file"), wire.Dim))
	}
	for _, line := range choices {
		if width(line) <= room {
			return line
		}
	}
	return choices[len(choices)-1]
}

// waiting says which of the two sessions waits for the other, if either does.
func waiting(row Row, shorten func(string) string) string {
	verb, files := "waits for ", row.Awaits
	if len(files) == 0 {
		verb, files = "holds ", row.Blocks
	}
	switch len(files) {
	case 0:
		return ""
	case 1:
		return text.Line(verb + shorten(files[0]))
	}
	return text.Line(fmt.Sprintf("%s%s +%d", verb, shorten(files[0]), len(files)-1))
}

func lastPart(name string) string {
	_, last := path.Split(name)
	return last
}

func width(line wire.Line) (sum int) {
	for _, span := range line {
		sum += uniseg.StringWidth(span.Text)
	}
	return sum
}

// fit cuts each line at the edge of the screen.
func fit(lines []wire.Line, columns int) []wire.Line {
	for _, line := range lines {
		room := columns
		for i := range line {
			line[i].Text = text.Fit(line[i].Text, room)
			room -= uniseg.StringWidth(line[i].Text)
		}
	}
	return lines
}
