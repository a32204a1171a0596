package rank_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/secrets"
	"github.com/brainmod/brainmod/internal/wire"
)

// A labelledSet is notes, and prompts with the ids of the notes that answer them.
type labelledSet struct {
	Notes   []wire.Note
	Queries []struct {
		Prompt   string
		Relevant []string
	}
	Unrelated []string
}

func loadSet(t *testing.T) labelledSet {
	t.Parallel()
	path := os.Getenv("BRAINMOD_TEST_RECALL_SET")
	if path == "" {
		t.Skip("BRAINMOD_TEST_RECALL_SET names no labelled set")
	}
	return readSet(t, path)
}

func readSet(t *testing.T, path string) (set labelledSet) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &set))
	require.NotEmpty(t, set.Queries)
	return set
}

// hits counts the prompts that get a relevant note.
func (set labelledSet) hits(t *testing.T) (hits int) {
	index := indexOf(set.Notes...)
	for _, query := range set.Queries {
		isRelevant := func(id string) bool { return slices.Contains(query.Relevant, id) }
		if slices.ContainsFunc(recall(index, query.Prompt), isRelevant) {
			hits++
		}
	}
	t.Logf("%d of %d", hits, len(set.Queries))
	return hits
}

func TestARelevantNoteIsInTheTopThreeForMostRealPrompts(t *testing.T) {
	set := loadSet(t)
	assert.GreaterOrEqual(t, set.hits(t)*100, len(set.Queries)*60)
}

func TestOneTellingWordOfAShortPromptIsEnoughInASmallBrain(t *testing.T) {
	t.Parallel()
	set := readSet(t, "testdata/shop.json")
	assert.GreaterOrEqual(t, set.hits(t)*100, len(set.Queries)*85)

	index := indexOf(set.Notes...)
	answered := slices.DeleteFunc(slices.Clone(set.Unrelated), func(prompt string) bool { return len(recall(index, prompt)) == 0 })
	assert.LessOrEqual(t, len(answered)*100, len(set.Unrelated)*10, answered)
}

func TestUnrelatedPromptsGetNoNotesFromALargeBrain(t *testing.T) {
	index := indexOf(loadSet(t).Notes...)
	for _, prompt := range unrelatedPrompts {
		assert.Empty(t, recall(index, prompt), prompt)
	}
}

func TestFewRealNotesAreTakenForSecrets(t *testing.T) {
	set, refused := loadSet(t), 0
	for _, note := range set.Notes {
		if err := secrets.Check("text", note.Text); err != nil {
			t.Log(note.ID, err)
			refused++
		}
	}
	t.Logf("%d of %d", refused, len(set.Notes))
	assert.Less(t, refused*200, len(set.Notes))
}
