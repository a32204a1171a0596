package band_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/band"
	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/internal/wire"
)

func drawn(lines []wire.Line) string {
	var screen strings.Builder
	for _, line := range lines {
		screen.WriteString("\n")
		for _, span := range line {
			screen.WriteString(span.Text)
		}
	}
	return screen.String()
}

func ana() band.Row {
	return band.Row{
		Login: "ana", Machine: "laptop", Agent: "claude", Repo: "acme/api", Branch: "fix-rounding",
		Status: "Edit", Path: "src/billing/invoice.ts", Here: true, Holds: 3,
	}
}

func online(rows ...band.Row) band.State { return band.State{Link: wire.LinkOnline, Others: rows} }

func crowd(size int) band.State {
	state := online(ana(),
		band.Row{Login: "zoe", Machine: "desk", Agent: "codex", Repo: "acme/api", Branch: "feature/PAY-1234-add-vat-to-invoices", Status: "thinking", Here: true, Awaits: []string{"src/billing/tax.ts", "b.ts"}},
		band.Row{Login: "me", Machine: "laptop", Mine: true, Repo: "acme/api", Branch: "main", Status: "idle", Here: true})
	for i := len(state.Others); i < size; i++ {
		state.Others = append(state.Others, band.Row{ID: fmt.Sprint(i), Login: fmt.Sprint("dev", i), Machine: "ci", Repo: "acme/website", Branch: "main", Status: "Bash"})
	}
	return state
}

func TestTheBandSaysAsMuchAsFits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		state   band.State
		columns int
		want    string
	}{
		{online(ana()), 55, `
brainmod · 1 other agent
● ana  api  fix-rounding  Edit src/billing/invoice.ts`},
		{online(ana()), 75, `
brainmod · 1 other agent
● ana  acme/api  fix-rounding  Edit src/billing/invoice.ts · holds 3 files`},
		{online(ana()), 195, `
brainmod · 1 other agent
● ana  laptop  acme/api  fix-rounding  Edit src/billing/invoice.ts · holds 3 files`},
		{crowd(50), 55, `
brainmod · 50 other agents · /brain lists all
● zoe (code…  api      feature/P…  waits for tax.ts +1
● ana         api      fix-round…  Edit invoice.ts
○ you         api      main        idle
● dev10       website  main        Bash`},
		{crowd(50), 75, `
brainmod · 50 other agents · /brain lists all
● zoe (codex)  api      feature/PAY-1234-add…  waits for tax.ts +1
● ana          api      fix-rounding           Edit src/billing/invoice.ts
○ you          api      main                   idle
● dev10        website  main                   Bash`},
		{crowd(50), 195, `
brainmod · 50 other agents · /brain lists all
● zoe (codex)  desk    acme/api      feature/PAY-1234-add-vat-to-invoices  thinking · waits for src/billing/tax.ts +1
● ana          laptop  acme/api      fix-rounding                          Edit src/billing/invoice.ts · holds 3 files
○ you          laptop  acme/api      main                                  idle
● dev10        ci      acme/website  main                                  Bash`},
	} {
		assert.Equal(t, c.want, drawn(band.Band(c.state, c.columns)))
	}
}

func TestAChangeOfStatusMovesNothingElse(t *testing.T) {
	t.Parallel()
	for columns := 20; columns <= 200; columns++ {
		state := crowd(50)
		before := band.Band(state, columns)
		state.Others[0].Status, state.Others[0].Path = "mcp__tracker__create_ticket", ""
		after := band.Band(state, columns)
		require.Equal(t, before[2][:2], after[2][:2], "at %d columns", columns)
		require.Equal(t, slices.Delete(before, 2, 3), slices.Delete(after, 2, 3), "at %d columns", columns)
	}
}

func TestTheBandOptionHidesOnlyWhatIsQuiet(t *testing.T) {
	t.Parallel()
	for want, state := range map[string]band.State{
		"\nbrainmod · no other agents · this machine only":      {Link: wire.LinkLocal},
		"\nbrainmod · connecting…":                              {Link: wire.LinkConnecting},
		"\nbrainmod · offline · the server is not answering":    {Mode: options.Others, Link: wire.LinkOffline, Problem: "the server is not answering"},
		"\nbrainmod · unprotected · 1 new message · signed out": {Mode: options.Others, Link: wire.LinkRefused, Problem: "signed out", Unread: 1},
		"\nbrainmod · 2 new messages · no other agents":         {Mode: options.Others, Unread: 2},
	} {
		assert.Equal(t, want, drawn(band.Band(state, 75)))
	}
	assert.Empty(t, band.Band(band.State{Mode: options.Others}, 75))
	assert.Empty(t, band.Band(band.State{Mode: options.Off, Others: []band.Row{ana()}}, 75))
}

func TestThePaneListsNotesAndEverySession(t *testing.T) {
	t.Parallel()
	state := online(ana())
	state.Now = time.Now()
	state.TeamNotes = []wire.Note{{ID: "k3v9", Team: "payments", Author: "ana", Text: "Totals are\nin cents", ExpiresAt: state.Now}}
	assert.Equal(t, `
My notes here
None yet. Save one with /brain note <text>.

Recent team notes
k3v9  ana  stale  Totals are in cents

Online
● ana  api  fix-rounding  Edit src/billing/invoice.ts`, drawn(band.Pane(state, 60)))
	assert.Equal(t, 47, strings.Count(drawn(band.Pane(crowd(50), 60)), "website"))
}

func FuzzNoTextOverflowsOrControlsTheTerminal(f *testing.F) {
	for i, seed := range []string{"", "請求書の丸め誤差を直す/請求書.ts", "\x1b[2J\u202e\r\nx", strings.Repeat("long/", 60), "👩‍👩‍👧 é"} {
		f.Add(seed, uint8(i*i*10))
		f.Add(seed, uint8(55))
	}
	f.Fuzz(func(t *testing.T, s string, columns uint8) {
		state := crowd(4)
		state.Problem, state.TeamNotes = s, []wire.Note{{ID: s, Team: s, Author: s, Text: s}}
		state.Others[0] = band.Row{Login: s, Machine: s, Agent: s, Repo: s, Branch: s, Status: s, Path: s, Blocks: []string{s}}
		for _, line := range append(band.Band(state, int(columns)), band.Pane(state, int(columns))...) {
			used := 0
			for _, span := range line {
				require.False(t, strings.ContainsAny(span.Text, "\x1b\r\n\u202e"), "%q", span.Text)
				used += uniseg.StringWidth(span.Text)
			}
			require.LessOrEqual(t, used, int(columns))
		}
	})
}

func BenchmarkBand(b *testing.B) {
	for _, size := range []int{3, 50, 1000} {
		state := crowd(size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				band.Band(state, 75)
			}
		})
	}
}
