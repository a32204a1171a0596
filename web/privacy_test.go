package web_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestThePrivacyPageCoversEveryFieldThatIsSentOrStored(t *testing.T) {
	t.Parallel()
	stores, err := store.Open(t.Context(), testenv.Embedded(t))
	require.NoError(t, err)
	defer stores.Close()
	fields, err := store.All(t.Context(), stores.DB, store.Column[string], `
		SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name NOT LIKE 'goose%'`)
	require.NoError(t, err)
	for _, sent := range []any{wire.Session{}, wire.Repo{}, wire.Touch{}, wire.FileRef{}, wire.Claim{}, wire.Note{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(sent)) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				fields = append(fields, reflect.TypeOf(sent).Name()+"."+name)
			}
		}
	}

	page := anonymous(t, testserver.Start(t, testenv.Embedded(t))).get("/privacy")
	var covered []string
	for _, row := range regexp.MustCompile(`data-covers="([^"]*)"`).FindAllStringSubmatch(page.html, -1) {
		for group := range strings.SplitSeq(row[1], "; ") {
			owner, names, _ := strings.Cut(group, ": ")
			for name := range strings.FieldsSeq(names) {
				covered = append(covered, owner+"."+name)
			}
		}
	}
	assert.ElementsMatch(t, fields, covered, "describe each field in templates/pages/privacy.html, and name it in that row's data-covers")
}
