package shortcuts

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed install.sh
var script string

// Script is an installer that has every file in it, and so fetches nothing.
func Script() string {
	var offers strings.Builder
	for _, file := range All().Files {
		fmt.Fprintf(&offers, "  offer %s %s <<'END_OF_FILE'\n%sEND_OF_FILE\n", file.Client, file.Path, file.Content)
	}
	return strings.Replace(script, "  # The server puts the files here.\n", offers.String(), 1)
}
