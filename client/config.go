package client

import (
	"fmt"
	"strings"

	"github.com/brainmod/brainmod/client/options"
)

// DefaultServer is where `brainmod serve` listens unless told otherwise.
const DefaultServer = "http://127.0.0.1:7420"

// Options resolves the seven options. host holds the plugin's options, if there are any.
// Server is always set: BRAINMOD_SERVER, else an option, else the one last signed in to, else the default.
func (m Machine) Options(host map[string]string) options.Options {
	saved, err := m.SavedOptions()
	// `share-files` writes to the saved list, which must have the last word.
	shared := map[string]string{options.SharedFiles: saved[options.SharedFiles]}
	delete(saved, options.SharedFiles)
	resolved := options.Resolve(
		options.Layer{Source: "default", Values: map[string]string{options.Server: DefaultServer}},
		options.Layer{Source: "last sign-in", Values: map[string]string{options.Server: m.lastServer()}},
		options.Layer{Source: "brainmod config", Values: saved},
		options.Layer{Source: "plugin options", Values: host, Filled: true},
		options.Layer{Source: "brainmod config", Values: shared},
		options.Layer{Source: "BRAINMOD_SERVER", Values: map[string]string{options.Server: m.Server}},
	)
	if err != nil {
		// What could not be read may have turned sharing off.
		resolved.ShareNothing()
		resolved.Problems = append(resolved.Problems, err.Error())
	}
	return resolved
}

// SavedOptions returns what `brainmod config` stored, by option name.
func (m Machine) SavedOptions() (map[string]string, error) {
	var file map[string]any
	err := readJSON(m.Config, &file)
	saved := map[string]string{}
	for typed, value := range file {
		name := typed
		if known, _, _ := options.Parse(typed, ""); known != "" {
			name = known
		}
		switch value := value.(type) {
		case nil:
		case []any:
			saved[name] = strings.TrimSuffix(fmt.Sprintf(strings.Repeat("%v,", len(value)), value...), ",")
		default:
			saved[name] = fmt.Sprint(value)
		}
	}
	return saved, err
}

// SetOption stores an option for every agent. An empty value unsets it.
func (m Machine) SetOption(name, value string) error {
	name, value, err := options.Parse(name, value)
	if err != nil {
		return err
	}
	saved, err := m.SavedOptions()
	if err != nil {
		return err
	}
	if saved[name] = value; value == "" {
		delete(saved, name)
	}
	return writeJSON(m.Config, saved)
}
