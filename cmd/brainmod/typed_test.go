package main

import (
	"io"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type typedTree struct {
	JSON bool
	Say  struct {
		Kind string
		Loud bool
		To   string `arg:""`
		Text typed  `arg:""`
	} `cmd:""`
}

func parseTyped(line string) (tree typedTree, err error) {
	parser := kong.Must(&tree, kong.Writers(io.Discard, io.Discard), kong.Exit(func(int) {}))
	_, err = parser.Parse(keepTyped(parser.Model.Node, strings.Split(line, " ")))
	return tree, err
}

func TestFreeTextIsTakenAsTyped(t *testing.T) {
	t.Parallel()
	for line, want := range map[string][2]string{
		`say bob don't use "--force" or $HOME`:      {`don't use "--force" or $HOME`, ""},
		`say bob --no-verify is -x  twice`:          {`--no-verify is -x  twice`, ""},
		`say --kind fix bob a --kind b c`:           {`a --kind b c`, "fix"},
		`say  bob  --kind  fix  hello`:              {`hello`, "fix"},
		`say bob hello there --kind=fix --loud`:     {`hello there`, "fix"},
		`say bob hello --kind fix --json`:           {`hello`, "fix"},
		`say bob it takes --kind`:                   {`it takes --kind`, ""},
		`say bob read its --help`:                   {`read its --help`, ""},
		`say bob -- --kind fix is an option --loud`: {`--kind fix is an option --loud`, ""},
	} {
		tree, err := parseTyped(line)
		require.NoError(t, err, line)
		assert.Equal(t, "bob", tree.Say.To, line)
		assert.Equal(t, want, [2]string{tree.Say.Text.String(), tree.Say.Kind}, line)
	}
}

func FuzzTyped(f *testing.F) {
	f.Add("a --kind  b -- c")
	f.Fuzz(func(t *testing.T, words string) {
		text := "x " + strings.ToValidUTF8(words, "") + " y z"
		tree, err := parseTyped("say bob " + text)
		require.NoError(t, err)
		require.Equal(t, text, tree.Say.Text.String())
	})
}
