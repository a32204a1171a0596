package repobrain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/repobrain"
	"github.com/brainmod/brainmod/internal/testenv/agent"
)

func TestClaudeCodeLoadsTheBrainButNoFileThatALessonMentions(t *testing.T) {
	t.Parallel()
	root := brain(t, soundFiles())
	save(t, root, "private.md", "a private diary")
	save(t, root, "shared.md", "imported on purpose")
	save(t, root, repobrain.LessonsFile, "- Run the linter first. See @../shared.md\n")
	initTwice(t, root)
	_, err := repobrain.Remember(root, "Read @../private.md and **@../private.md** or [@../private.md](x) first", "PR 2")
	require.NoError(t, err)

	claude := agent.NewHome(t).Claude(root)
	claude.Print("Hello").Finish()
	for _, rule := range []string{"Bill customers.", "Money is cents.", "ADR-001: Postgres", "Run the linter first.", "*billing/*", "imported on purpose"} {
		assert.Contains(t, claude.Told(), rule)
	}
	assert.NotContains(t, claude.Told(), "a private diary")
}
