package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Each script asks `brainmod complete`, and falls back to file names when that prints nothing.
const (
	bashCompletion = `_brainmod() {
  local IFS=$'\n'
  COMPREPLY=($(brainmod complete -- "${COMP_WORDS[@]:1:COMP_CWORD}"))
}
complete -o default -F _brainmod brainmod
`
	zshCompletion = `#compdef brainmod
_brainmod() {
  local -a found=(${(f)"$(brainmod complete -- "${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _brainmod brainmod
`
	fishCompletion = `function __brainmod
  set -l word (commandline -ct)
  brainmod complete -- (commandline -opc)[2..-1] "$word"
end
complete -c brainmod -n 'count (__brainmod) >/dev/null' -f -a '(__brainmod)'
`
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c completionCmd) Run(app *app) error {
	_, err := fmt.Fprint(app.stdout, map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Shell])
	return err
}

// completeCmd lists what the last word could become.
type completeCmd struct {
	Words []string `arg:""`
}

func (c completeCmd) Run(app *app) error {
	before, word := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	command, named := descend(newParser(app, &cli{}).Model.Node, before)
	var matches strings.Builder
	for _, candidate := range candidates(command, before[named:], word) {
		if candidate != "" && strings.HasPrefix(candidate, word) {
			fmt.Fprintln(&matches, candidate)
		}
	}
	_, err := fmt.Fprint(app.stdout, matches.String())
	return err
}

func candidates(command *kong.Node, arguments []string, word string) (found []string) {
	for _, flag := range slices.Concat(command.AllFlags(true)...) {
		if len(arguments) > 0 && arguments[len(arguments)-1] == "--"+flag.Name && !flag.IsBool() {
			return flag.EnumSlice()
		}
		if strings.HasPrefix(word, "-") {
			found = append(found, "--"+flag.Name)
		}
	}
	for _, child := range command.Children {
		if !child.Hidden && len(arguments) == 0 {
			found = append(found, child.Name)
		}
	}
	if len(arguments) < len(command.Positional) {
		found = append(found, command.Positional[len(arguments)].EnumSlice()...)
	}
	return found
}
