package repobrain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/repobrain"
)

// initTwice runs Init, and proves that a second run changes no byte.
func initTwice(t *testing.T, root string) {
	t.Helper()
	changes, err := repobrain.Init(root)
	require.NoError(t, err)
	before := map[string]string{}
	for _, change := range changes {
		before[change.File] = load(t, root, change.File)
	}
	changes, err = repobrain.Init(root)
	require.NoError(t, err)
	for _, change := range changes {
		assert.Equal(t, "kept", change.Action, change.File)
		assert.Equal(t, before[change.File], load(t, root, change.File))
	}
}

func TestANewBrainLacksOnlyPurposeAndOwner(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	initTwice(t, root)
	report := check(t, root)
	require.Len(t, report.Problems, 2)
	assert.Contains(t, report.Problems[0].Message, "Purpose")
	assert.Contains(t, report.Problems[1].Message, "Owner")
	assert.Len(t, report.Warnings, 2)
	assert.Zero(t, report.Constraints+report.Exceptions+report.Decisions+report.Lessons, "examples never count")
	assert.NoFileExists(t, filepath.Join(root, repobrain.FeatureFile))
	assert.Contains(t, load(t, root, "CLAUDE.md"), " @brain/constraints.md\n")
	assert.Contains(t, load(t, root, "AGENTS.md"), " `brain/constraints.md`\n")
}

func TestInitKeepsEveryByteOfTheTeams(t *testing.T) {
	t.Parallel()
	for _, saver := range []func(string) string{strings.Clone, crlf, utf16, func(s string) string { return "\xe9" + s }} {
		files := soundFiles()
		files["CLAUDE.md"] = saver("# Ours\nNo last newline")
		files["AGENTS.md"] = saver("Before\n<!-- brainmod:begin -->\nstale\n<!-- brainmod:end -->\nAfter\n")
		root := brain(t, files)
		initTwice(t, root)
		for name, content := range soundFiles() {
			assert.Equal(t, content, load(t, root, name))
		}
		claude, agents := load(t, root, "CLAUDE.md"), load(t, root, "AGENTS.md")
		assert.True(t, strings.HasPrefix(claude, files["CLAUDE.md"]))
		assert.True(t, strings.HasPrefix(agents, saver("Before\n")))
		assert.Regexp(t, `(?s)begin -->.*brain/lessons.md.*end -->\s+After\s+$`, strings.ReplaceAll(agents, "\x00", ""))
		assert.Regexp(t, `newline\r?\n\r?\n<!-- brainmod:begin`, strings.ReplaceAll(claude, "\x00", ""))
	}
}

func TestInitLeavesABlockThatItDoesNotUnderstand(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"CLAUDE.md": "<!-- team-brain:begin -->\n@brain/lessons.md\n<!-- team-brain:end -->\n",
		"AGENTS.md": "<!-- brainmod:begin -->\nOurs, after a lost marker\n",
	}
	root := brain(t, files)
	_, err := repobrain.Init(root)
	assert.ErrorContains(t, err, "AGENTS.md must have one")
	for name, content := range files {
		assert.Equal(t, content, load(t, root, name))
	}
}

func TestLinkedInstructionFilesShareOneBlock(t *testing.T) {
	t.Parallel()
	root := brain(t, map[string]string{"AGENTS.md": "Ours\n"})
	require.NoError(t, os.Symlink("AGENTS.md", filepath.Join(root, "CLAUDE.md")))
	initTwice(t, root)
	assert.Equal(t, 1, strings.Count(load(t, root, "CLAUDE.md"), "@brain/lessons.md"))
}

func TestNothingIsWrittenThroughALinkOutOfTheRepo(t *testing.T) {
	t.Parallel()
	root, outside := t.TempDir(), brain(t, map[string]string{"profile": "mine\n"})
	require.NoError(t, os.Symlink(filepath.Join(outside, "profile"), filepath.Join(root, "CLAUDE.md")))
	_, err := repobrain.Init(root)
	assert.ErrorContains(t, err, "CLAUDE.md cannot be written")
	assert.Equal(t, "mine\n", load(t, outside, "profile"))
}

func TestADecisionTakesTheNextNumberAndTheFilesEncoding(t *testing.T) {
	t.Parallel()
	root := brain(t, soundFiles())
	const earlier = "## ADR-7: Old\n- Gave up: a\n- Rejected: b"
	save(t, root, repobrain.DecisionsFile, utf16(crlf(earlier)))
	added, err := repobrain.Decide(root, repobrain.Decision{
		Title: "Café\n## ADR-9", GaveUp: "speed <!--", Rejected: "a broker", Source: "PR 4", Supersedes: 7,
	}, now)
	require.NoError(t, err)
	assert.Equal(t, "ADR-008", added.ID)
	assert.Equal(t, 5, added.Line)
	want := earlier + "\n\n## ADR-008: Café ## ADR-9 (2030-06-15)\n\n- Gave up: speed &lt;!--\n- Rejected: a broker\n" +
		"- Supersedes: ADR-007\n- Source: PR 4\n- Status: accepted\n"
	assert.Equal(t, utf16(crlf(want)), load(t, root, repobrain.DecisionsFile))
	assert.True(t, check(t, root).Sound)
}

func TestAnEntryThatWouldNotPassIsNotWritten(t *testing.T) {
	t.Parallel()
	root := brain(t, soundFiles())
	_, err := repobrain.Decide(root, repobrain.Decision{Title: "A", GaveUp: " - ", Rejected: "b"}, now)
	assert.ErrorContains(t, err, `"Gave up" is empty`)
	_, err = repobrain.Decide(root, repobrain.Decision{Title: "A", GaveUp: "a", Rejected: "b", Supersedes: 9}, now)
	assert.ErrorContains(t, err, "no ADR-009")
	_, err = repobrain.Decide(root, repobrain.Decision{Title: "A", GaveUp: "a", Rejected: "ghp_" + "Zx81kQp0Lm4Vn7Rt2Yw5Bc9Df3Gh6Js8Ua1E"}, now)
	assert.ErrorContains(t, err, "secret")
	assert.Equal(t, soundFiles()[repobrain.DecisionsFile], load(t, root, repobrain.DecisionsFile))

	save(t, root, repobrain.LessonsFile, "```\n")
	_, err = repobrain.Remember(root, "A lesson", "PR 1")
	assert.ErrorContains(t, err, "code block left open")
	assert.Equal(t, "```\n", load(t, root, repobrain.LessonsFile))
}

func TestALessonIsOneLineThatImportsNothingAndIsKeptOnce(t *testing.T) {
	t.Parallel()
	root := brain(t, soundFiles())
	added, err := repobrain.Remember(root, "- Read @~/notes.txt,\nthen `npm i @types/node`", "@reviewer")
	require.NoError(t, err)
	const line = "- Read `@~/notes.txt`, then `npm i @types/node` (@reviewer)"
	assert.Equal(t, repobrain.Added{File: repobrain.LessonsFile, Line: 3, Text: line}, added)

	again, err := repobrain.Remember(root, "run the linter first", "PR 9")
	require.NoError(t, err)
	assert.True(t, again.Existing)
	assert.Equal(t, soundFiles()[repobrain.LessonsFile]+line+"\n", load(t, root, repobrain.LessonsFile))
}

func FuzzRemember(f *testing.F) {
	for _, lesson := range []string{"plain", "# heading", "```go", "a\n- b", "<!-- x", "[x]: y", "| a | b |"} {
		f.Add(lesson, "PR 1")
	}
	root := brain(f, soundFiles())
	f.Fuzz(func(t *testing.T, lesson, source string) {
		save(t, root, repobrain.LessonsFile, "# Lessons\n")
		want := 1
		if _, err := repobrain.Remember(root, lesson, source); err != nil {
			want = 0
		}
		report := check(t, root)
		require.Empty(t, report.Problems)
		require.Equal(t, want, report.Lessons)
	})
}
