package capture_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/brainmod/brainmod/client/capture"
)

func TestLabelledLinesAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for prose, want := range map[string]string{
		"Gotcha: a b": "gotcha: a b",
		"- **Decision:** a\r\n- **GOTCHA**: b\r\n- c":      "decision: a|gotcha: b",
		"1. Lesson: a\n   b\n\nc":                          "note: a b",
		"Runbook:\na\nSigned-off-by: b":                    "runbook: a",
		"Convention: a\nreason: b\nFixes #12":              "convention: a reason: b",
		"fix: a\nNote: b\nThe gotcha: c\n> Gotcha: d":      "",
		"<!-- Such as\nGotcha: a -->\nGotcha:\n\nb":        "",
		"````\nGotcha: a\n```\nGotcha: b\n````\nGotcha: c": "gotcha: c",
		"Gotcha: $(touch x) ${{ secrets.A }}":              "gotcha: $(touch x) ${{ secrets.A }}",
	} {
		var got []string
		for _, note := range capture.Lines(prose) {
			got = append(got, note.Kind+": "+note.Text)
		}
		assert.Equal(t, want, strings.Join(got, "|"), prose)
	}
}

func FuzzLines(f *testing.F) {
	f.Add("- **Gotcha:** a\nb\n~~~\nLesson: c <!--")
	f.Fuzz(func(t *testing.T, prose string) {
		for _, note := range capture.Lines(prose) {
			assert.NotEmpty(t, note.Text)
			assert.NotContains(t, note.Text, "\n")
		}
	})
}

func FuzzReadVerdict(f *testing.F) {
	f.Add("/approve 1, 3\nthanks")
	f.Add("/deny 2")
	f.Fuzz(func(t *testing.T, comment string) {
		if verdict, found, err := capture.ReadVerdict(comment); verdict.Approve {
			assert.True(t, found && err == nil)
			assert.Contains(t, strings.ToLower(comment), "/approve")
		} else {
			assert.Empty(t, verdict.Only)
		}
	})
}

func BenchmarkLines(b *testing.B) {
	prose := strings.Repeat("Some words about the change.\n\n- Gotcha: a line\n  that wraps\n", 1100) // GitHub's longest body
	b.SetBytes(int64(len(prose)))
	for b.Loop() {
		capture.Lines(prose)
	}
}
