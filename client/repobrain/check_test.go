package repobrain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/brainmod/brainmod/client/repobrain"
	"github.com/brainmod/brainmod/internal/wire"
)

var now = time.Date(2030, time.June, 15, 23, 0, 0, 0, time.FixedZone("west", -8*3600))

const exceptionsHeader = "## Exceptions\n\n| Date | Constraint | Reason | Approved by | Deadline |\n|---|---|---|---|---|\n"

func soundFiles() map[string]string {
	return map[string]string{
		repobrain.IntentFile:      "# Intent\n\n## Purpose\nBill customers.\n\n## Owner\nPayments team\n\n## We do not\n- Store cards.\n",
		repobrain.ConstraintsFile: "# Constraints\n\n## Constraints\n- Money is cents. Why: rounding.\n\n" + exceptionsHeader + "| 2030-01-01 | Cents | Import | Payments | 2030-06-15 |\n",
		repobrain.DecisionsFile:   "# Decisions\n\n## ADR-001: Postgres\n- Gave up: some speed\n- Rejected: a broker\n- Status: accepted\n",
		repobrain.LessonsFile:     "# Lessons\n- Run the linter first. (PR 1)\n",
		repobrain.SensitiveFile:   "# Costly\n*billing/*\n",
	}
}

func faultyFiles() map[string]string {
	return map[string]string{
		repobrain.IntentFile:      "# Intent\n\n## Purpose\n<!-- a hint -->\n\n## Owner\nTBD\n\n## We do not\n",
		repobrain.ConstraintsFile: "## Constraints\n- No reason here\n- Empty reason. Why:\n\n" + exceptionsHeader + "| 2030-01-01 | Cents | Import | | 2030-06-14 |\n| | Cards | Demo | Payments | — |\n",
		repobrain.DecisionsFile:   "## ADR-001: Postgres\n- Gave up:\n- Status: accepted\n",
		repobrain.LessonsFile:     strings.Repeat("- A lesson here. (PR 1)\n", 61),
		repobrain.SensitiveFile:   "!docs/*\n",
	}
}

func save(t testing.TB, root, name, content string) {
	t.Helper()
	path := filepath.Join(root, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func load(t testing.TB, root, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, name))
	require.NoError(t, err)
	return string(content)
}

func brain(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		save(t, root, name, content)
	}
	return root
}

func check(t testing.TB, root string) repobrain.Report {
	t.Helper()
	report, err := repobrain.Check(root, now)
	require.NoError(t, err)
	return report
}

func utf16(s string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return encoded
}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func TestEachProblemIsNamedAtItsLine(t *testing.T) {
	t.Parallel()
	report := check(t, brain(t, faultyFiles()))
	assert.False(t, report.Sound)
	want := []string{
		"intent/project-intent.md:3: Purpose is empty",
		"intent/project-intent.md:6: Owner is empty",
		`brain/constraints.md:2: the constraint "No reason here" has no reason`,
		`brain/constraints.md:3: the constraint "Empty reason. Why:" has no reason`,
		`brain/constraints.md:9: the exception to "Cents" has no approver`,
		`brain/constraints.md:9: the exception to "Cents" passed its deadline, 2030-06-14`,
		`brain/constraints.md:10: the exception to "Cards" has no deadline`,
		`brain/decisions.md:2: "ADR-001: Postgres" has an empty "Gave up:"`,
		`brain/decisions.md:1: "ADR-001: Postgres" has no "Rejected:"`,
		`brain/sensitive-paths.txt:1: the pattern "!docs/*" starts with "!", but a pattern cannot make an exception`,
		"intent/project-intent.md:9: no boundaries yet",
		"brain/lessons.md:61: there are 61 lessons, more than 60",
	}
	var got []string
	for _, finding := range append(report.Problems, report.Warnings...) {
		cause, _, _ := strings.Cut(finding.String(), ";")
		got = append(got, cause)
	}
	assert.Equal(t, want, got)
	assert.Len(t, report.Warnings, 2)
}

func TestAFolderCalledBrainIsNoBrain(t *testing.T) {
	t.Parallel()
	root := brain(t, map[string]string{"brain/README.md": "A neural network.", "brain/model.py": ""})
	_, err := repobrain.Check(root, now)
	assert.True(t, wire.HasCode(err, wire.CodeNotFound), err)

	save(t, root, repobrain.LessonsFile, "")
	report := check(t, root)
	require.Len(t, report.Problems, 4)
	assert.Contains(t, report.Problems[0].String(), "intent/project-intent.md:1: the file is missing")
}

func TestFilesAsPeopleSaveThemGetTheSameVerdict(t *testing.T) {
	t.Parallel()
	replace := func(expression, with string) func(string) string {
		return func(s string) string { return regexp.MustCompile(expression).ReplaceAllString(s, with) }
	}
	const label = `(Why|Gave up|Rejected|Status)`
	savers := map[string]func(string) string{
		"CRLF":             crlf,
		"CR":               replace("\n", "\r"),
		"BOM":              replace(`^`, "\ufeff"),
		"UTF-16":           func(s string) string { return utf16(crlf(s)) },
		"upper case":       strings.ToUpper,
		"lower case":       strings.ToLower,
		"no last newline":  strings.TrimSpace,
		"trailing spaces":  replace("\n", "  \n"),
		"no-break spaces":  replace(" ", "\u00a0"),
		"double spacing":   replace("\n", "\n\n"),
		"no blank lines":   replace("\n\n", "\n"),
		"star bullets":     replace(`(?m)^- `, "* "),
		"typed bullets":    replace(`(?m)^- `, "• "),
		"numbered":         replace(`(?m)^- `, "1. "),
		"indented bullets": replace(`(?m)^- `, "\t- "),
		"bold labels":      replace(label+":", "**$1:**"),
		"colon outside":    replace(label+":", "__${1}__ :"),
		"wrapped":          replace(label+": ", "$1:\n  "),
		"nested reason":    replace(` Why:`, "\n  - Why:"),
		"no bullets":       replace(`- (Gave up|Rejected|Status)`, "$1"),
		"label headings":   replace(`- (Gave up|Rejected|Status):`, "### $1\n"),
		"bold headings":    replace(`## (Purpose|Owner|We do not)`, "**$1:**"),
		"heading colons":   replace(`## (Purpose|Owner|Constraints|Exceptions)`, "## $1:"),
		"tight headings":   replace(`## `, "##"),
		"underlined":       replace(`## (.*)`, "\n$1\n---"),
		"no outer pipes":   replace(`(?m)^\| (\w.*) \|$`, "$1"),
	}
	verdict := func(r repobrain.Report) string {
		return fmt.Sprint(r.Contents(), r.Exceptions, len(r.Problems), len(r.Warnings))
	}
	for _, files := range []map[string]string{soundFiles(), faultyFiles()} {
		root := brain(t, files)
		want := verdict(check(t, root))
		for how, saver := range savers {
			for name, content := range files {
				save(t, root, name, saver(content))
			}
			report := check(t, root)
			assert.Equal(t, want, verdict(report), "%s: %v", how, report.Problems)
		}
	}
}

func TestStructureDecidesWhatCounts(t *testing.T) {
	t.Parallel()
	const intent, constraints, decisions = repobrain.IntentFile, repobrain.ConstraintsFile, repobrain.DecisionsFile
	for _, row := range []struct{ file, content, problem string }{
		{intent, "## Purpose\n<!-- hint --> Billing.\n## Owner: Payments", ""},
		{intent, "# Purpose\n## Today\nBilling.\n# Owner\n决算组", ""},
		{intent, "| Purpose | Billing |\n|---|---|\n| Owner | Payments |", ""},
		{intent, "## Purpose\nBilling.\n## Owner\n## Notes\nText.", "Owner is empty"},
		{intent, "## Purpose\nBilling.\n<!-- hint\n## Owner\nPayments", "3: this comment is never closed"},
		{constraints, "## Constraints\n```\n- an example\n```\n<!--\n\n- another\n-->\n## Notes\n- commentary", ""},
		{constraints, "## Constraints\n- Never type `<!--`. Why: it hides text\n- Bare rule\n<!-- hint -->", "Bare rule"},
		{constraints, "## Constraints\n### Security\n- Bare rule", "Bare rule"},
		{constraints, "# Rules\n## Security\n<details>\n- Bare rule", "Bare rule"},
		{constraints, exceptionsHeader + "| — | — | — | — | — |\n- Added last. Why: habit", ""},
		{constraints, exceptionsHeader + "- Floats are fine in the importer", "a row in the table"},
		{constraints, exceptionsHeader + "| 2030-01-01 | Cents | a \\| b | Payments | 2031-01-01 |", ""},
		{constraints, exceptionsHeader + "| 2030-01-01 | Cents | Import | Payments |", "no deadline"},
		{constraints, "## Waivers\n| Deadline | Approver | Rule |\n|-|-|-|\n| 2020-01-01 | Payments | Cents |", `"Cents" passed`},
		{decisions, "```\n## ADR-001: Example\n```\n## ADR-NNN: Title (YYYY-MM-DD)\n- Gave up:\n## ADR index", ""},
		{decisions, "## ADR-1\n- Gave up: <!-- hint -->\n- Notes: many\n- Rejected: a broker", `empty "Gave up:"`},
		{decisions, "## ADR-1\nGave up: speed\n\nRejected:\n\n- a broker", ""},
		{decisions, "## ADR-1\n- Gave up: speed\n## Appendix\n- Rejected: a broker", `no "Rejected:"`},
		{decisions, strings.Repeat("> ", 100_000), "nest more than 32 deep"},
		{decisions, strings.Repeat("|a", 5000) + "\n" + strings.Repeat("|-", 5000), "2: the table has more than 32 columns"},
		{decisions, strings.Repeat("- a\n", 60_000), "more than 50,000 lines"},
		{decisions, strings.Repeat("x", 3<<20), "larger than 2 MB"},
		{repobrain.SensitiveFile, "src/[ab\n", "not closed"},
	} {
		files := soundFiles()
		files[row.file] = row.content
		problems := check(t, brain(t, files)).Problems
		if row.problem == "" {
			assert.Empty(t, problems, row.content)
		} else if assert.Len(t, problems, 1, "%.200s", row.content) {
			assert.Contains(t, problems[0].String(), row.problem)
		}
	}
}

func TestADeadlineIsReadAsTypedOrQuestioned(t *testing.T) {
	t.Parallel()
	root := brain(t, soundFiles())
	for problem, dates := range map[string][]string{
		"passed its deadline, 2030-03-21": {
			"2030-03-21", "2030/3/21", "2030‑03‑21", "**2030-03-21**", "21.03.2030", "3/21/2030", "21 March 2030", "MAR 21st, 2030",
			"21-Mar-2030", "Thursday, 21st of March 2030", "2030-03-21T10:00:00Z", "2030-03-21 17:00", "2030-03-21 (launch)",
		},
		"passed its deadline, 2030-03-03":  {"03/03/2030"},
		"could be 1 February or 2 January": {"01/02/2031"},
		"is not a day":                     {"Q3", "next sprint", "2031-02-30", "21/03/31", "March 2031"},
	} {
		for _, date := range dates {
			save(t, root, repobrain.ConstraintsFile, exceptionsHeader+"| | Cents | | Payments | "+date+" |")
			if problems := check(t, root).Problems; assert.Len(t, problems, 1, date) {
				assert.Contains(t, problems[0].Message, problem, date)
			}
		}
	}
}

func FuzzBrainFiles(f *testing.F) {
	for _, files := range []map[string]string{soundFiles(), faultyFiles()} {
		for _, content := range files {
			f.Add(content)
		}
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		for name := range soundFiles() {
			save(t, root, name, content)
		}
		for _, problem := range check(t, root).Problems {
			require.Positive(t, problem.Line)
			require.LessOrEqual(t, problem.Line, len(content)+1)
			require.NotContains(t, problem.Message, "\n")
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	for _, copies := range []int{1, 100, 3000} {
		files := soundFiles()
		for name, content := range files {
			files[name] = strings.Repeat(content+"\n", copies)
		}
		root := brain(b, files)
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			for b.Loop() {
				check(b, root)
			}
		})
	}
}
