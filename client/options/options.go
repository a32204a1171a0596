// Package options owns the seven options: their values, defaults and precedence.
package options

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

// Values of the hold modes and of Band.
const (
	Ask    = "ask"
	Block  = "block"
	Warn   = "warn"
	Off    = "off"
	Always = "always"
	Others = "others"
)

// Names of the options that other packages set.
const (
	Server      = "server"
	SharedFiles = "sharedFiles"
)

// Options are the values in force for one session.
type Options struct {
	Server           string // empty unless someone set it
	HoldMode         string
	HoldModeHeadless string
	Window           time.Duration
	Band             string
	NotesPerTurn     int

	// Settings say where each value comes from.
	Settings []wire.Setting
	// Problems are values that were passed over, for the person to read.
	Problems []string

	shared []string
}

// Layer is one source of values, by option name.
type Layer struct {
	Source string
	Values map[string]string
	// Filled says that the source reports an option's default even if nobody set it.
	Filled bool
}

type option struct {
	name, fallback string
	parse          func(string) (string, error)
}

func table() []option {
	return []option{
		{Server, "", ServerURL},
		{"holdMode", Ask, oneOf(Ask, Warn, Off)},
		{"holdModeHeadless", Block, oneOf(Block, Warn, Off)},
		{"holdWindowMinutes", "10", between(1, int(wire.MaxWindow.Minutes()))},
		{SharedFiles, "", patterns},
		{"band", Always, oneOf(Always, Others, Off)},
		{"notesPerTurn", "3", between(0, 20)},
	}
}

// Parse checks a value as a person typed it, and returns the name and value in their usual form.
// Letter case, dashes and underscores in the name do not matter. An empty value is "unset".
func Parse(name, value string) (string, string, error) {
	var names []string
	for _, o := range table() {
		names = append(names, o.name)
		if !strings.EqualFold(o.name, strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSpace(name))) {
			continue
		}
		if value = strings.TrimSpace(value); value == "" {
			return o.name, "", nil
		}
		parsed, err := o.parse(value)
		if err != nil {
			return o.name, "", wire.Invalid("%s %s", o.name, err)
		}
		return o.name, parsed, nil
	}
	return "", "", wire.Invalid("there is no option %q; the options are %s", name, strings.Join(names, ", "))
}

// Resolve applies layers over the defaults, later ones winning. Lists add up.
func Resolve(layers ...Layer) Options {
	var o Options
	defaults := table()
	for _, option := range defaults {
		o.Settings = append(o.Settings, wire.Setting{Name: option.name, Value: option.fallback, Source: "default"})
	}
	for _, layer := range layers {
		for typedName, typed := range layer.Values {
			name, value, err := Parse(typedName, typed)
			if err != nil {
				o.Problems = append(o.Problems, fmt.Sprintf("%s: %s", layer.Source, err))
				continue
			}
			i := slices.IndexFunc(defaults, func(o option) bool { return o.name == name })
			if value == "" || layer.Filled && value == defaults[i].fallback {
				continue
			}
			setting := &o.Settings[i]
			if name == SharedFiles && setting.Value != "" {
				setting.Value, setting.Source = setting.Value+","+value, setting.Source+" and "+layer.Source
			} else {
				setting.Value, setting.Source = value, layer.Source
			}
		}
	}
	slices.Sort(o.Problems)
	o.fill()
	return o
}

// Setting returns one option's value and source.
func (o *Options) Setting(name string) *wire.Setting {
	return &o.Settings[slices.IndexFunc(o.Settings, func(s wire.Setting) bool { return s.Name == name })]
}

func (o *Options) fill() {
	o.Server, o.Band = o.Setting(Server).Value, o.Setting("band").Value
	o.HoldMode, o.HoldModeHeadless = o.Setting("holdMode").Value, o.Setting("holdModeHeadless").Value
	minutes, _ := strconv.Atoi(o.Setting("holdWindowMinutes").Value) // Parse checked both
	o.NotesPerTurn, _ = strconv.Atoi(o.Setting("notesPerTurn").Value)
	o.Window = time.Duration(minutes) * time.Minute
	o.shared = splitList(o.Setting(SharedFiles).Value)
}

func oneOf(allowed ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if lower := strings.ToLower(value); slices.Contains(allowed, lower) {
			return lower, nil
		}
		return "", fmt.Errorf("must be one of %s, not %q", strings.Join(allowed, ", "), value)
	}
}

func between(low, high int) func(string) (string, error) {
	return func(value string) (string, error) {
		n, err := strconv.Atoi(value)
		if err != nil || n < low || n > high {
			return "", fmt.Errorf("must be a whole number from %d to %d, not %q", low, high, value)
		}
		return strconv.Itoa(n), nil
	}
}

// ServerURL returns a server's address in the one form in which addresses are compared.
func ServerURL(typed string) (string, error) {
	address, err := url.Parse(strings.TrimSpace(typed))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return "", wire.Invalid("must be a URL such as https://brainmod.example.com, with no password in it")
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	host := strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
	return address.Scheme + "://" + host + strings.TrimRight(address.EscapedPath(), "/"), nil
}
