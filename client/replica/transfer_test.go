package replica_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestAnExportImportsWithEveryFieldAndOnlyOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	from, to := w.machine(), w.machine()
	id := from.save(api, wire.NewNote{
		Text: "two\nlines", Kind: "fix", Area: "src", Tags: []string{"db"}, Paths: []string{"go.mod"},
		Links: []string{"#12"}, ExpiresAt: w.Clock.Now().Add(time.Hour),
	}).ID
	from.edit(id, wire.NoteEdit{Flag: "doubtful", Confidence: new(wire.Confirmed)})
	exported, err := from.Export(t.Context())
	require.NoError(t, err)
	line, err := json.Marshal(exported[0])
	require.NoError(t, err)

	w.Clock.Advance(time.Minute)
	counts, err := to.Import(t.Context(), workspace.Repo{}, fmt.Sprintf("%s\r\n\n%[1]s", line))
	require.NoError(t, err)
	assert.Equal(t, wire.NotesImported{Added: 1, Existing: 1}, counts)
	imported := to.notes()
	imported[0].ID = id
	assert.Equal(t, exported, imported)
}

func TestAnImportReadsDatesAndLineEndsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	m, lines := newWorld(t).machine(), ""
	for _, when := range []string{"2027-03-31", "2027-03-31 00:00:00Z", "2027-03-31T02:00:00+0200"} {
		lines += fmt.Sprintf(`{"text": %q, "expires_at": %[1]q, "created_at": null}`, when) + "\r"
	}
	_, err := m.Import(t.Context(), api, lines)
	require.NoError(t, err)
	require.Len(t, m.notes(), 3)
	for _, note := range m.notes() {
		assert.Equal(t, time.Date(2027, 3, 31, 0, 0, 0, 0, time.UTC), note.ExpiresAt, note.Text)
	}
}

func TestABadLineIsNamedAndNothingIsImported(t *testing.T) {
	t.Parallel()
	m := newWorld(t).machine()
	for line, want := range map[string]string{
		`{"text": "cut off`:                              "not one JSON object",
		`["text"]`:                                       "not one JSON object",
		`{"text": "a"} {"text": "b"}`:                    "there is more",
		`{"txt": "a"}`:                                   `no field "txt"`,
		`{"text": " "}`:                                  "needs some text",
		`{"text": "a", "tags": "b"}`:                     `"tags" must be a list of strings`,
		`{"text": "a", "kind": "tip"}`:                   "the kind must be one of",
		`{"text": "a", "expires_at": "1/2/27"}`:          "a time must look like",
		"{\"text\": \"caf\xe9\"}":                        "not UTF-8",
		`{"text": "bm_` + strings.Repeat("A", 52) + `"}`: "brainmod token",
		`{"text": "` + strings.Repeat("é", 501) + `"}`:   "501 characters; the limit is 500",
	} {
		_, err := m.Import(t.Context(), api, `{"text": "good"}`+"\n\n"+line)
		assert.ErrorContains(t, err, "line 3: ")
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, m.notes())
}

func FuzzAnImportIsTakenOrRefusedByLine(f *testing.F) {
	f.Add(`{"text": "a", "repo": "acme/api", "tags": ["#B"], "created_at": "0001-01-01T00:00:00+01:00"}`)
	f.Add(`{"text": "a", "area": "../x", "expires_at": "9999-12-31T23:59:59-23:00"}` + "\nnull")
	m := newWorld(f).machine()
	f.Fuzz(func(t *testing.T, lines string) {
		if _, err := m.Import(t.Context(), api, lines); err != nil {
			require.Regexp(t, `^line \d+: `, err.Error())
		}
	})
}
