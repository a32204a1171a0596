package options_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/options"
)

func sharing(lists ...string) options.Options {
	var layers []options.Layer
	for _, list := range lists {
		layers = append(layers, options.Layer{Values: map[string]string{options.SharedFiles: list}})
	}
	return options.Resolve(layers...)
}

func TestWhichReposSharePaths(t *testing.T) {
	t.Parallel()
	for list, shared := range map[string]bool{
		"":                                false,
		"acme/api":                        true,
		"Acme/API":                        true,
		`["other/x", "acme/*"]`:           true,
		"git@github.com:acme/api.git":     true,
		"gitlab.com/acme/api":             false,
		"acme/ap":                         false,
		"acm/*":                           false,
		"acme/*, !github.com/acme/api":    false,
		"!github.com/acme/api\r\nacme/* ": true,
	} {
		resolved := sharing(list)
		assert.Empty(t, resolved.Problems, list)
		assert.Equal(t, shared, resolved.Shares("github.com/acme/api"), list)
	}
}

func TestTurningARepoOffOverridesAnEarlierList(t *testing.T) {
	t.Parallel()
	resolved := sharing("acme/*", options.SetShared("github.com/acme/api", "github.com/acme/api", false))
	assert.False(t, resolved.Shares("github.com/acme/api"))
	assert.True(t, resolved.Shares("github.com/acme/web"))
}

func TestABadValueIsReportedAndTheDefaultStands(t *testing.T) {
	t.Parallel()
	resolved := options.Resolve(options.Layer{Source: "plugin options", Values: map[string]string{"holdMode": "maybe"}})
	assert.Equal(t, options.Ask, resolved.HoldMode)
	assert.Equal(t, []string{`plugin options: holdMode must be one of ask, warn, off, not "maybe"`}, resolved.Problems)
}

func FuzzParse(f *testing.F) {
	f.Add("sharedFiles", `["acme/*", "!git@github.com:acme/api.git"]`)
	f.Add("server", "HTTPS://example.com:443/a/")
	f.Fuzz(func(t *testing.T, name, value string) {
		_, _, err := options.Parse(name, value)
		resolved := options.Resolve(options.Layer{Values: map[string]string{name: value}})
		require.Equal(t, err != nil, len(resolved.Problems) > 0)
		require.Positive(t, resolved.Window)
	})
}
