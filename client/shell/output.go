package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
)

// stream is the text that flows through a pipe. It is worked out only when something reads it,
// and is nil when it cannot be known.
type stream func() string

func (s stream) read() string {
	if s == nil {
		return unknown
	}
	return s()
}

func constant(text string) stream { return func() string { return text } }

// output returns what c prints, for the few programs where that needs no run.
func (w *walker) output(c command) stream {
	switch {
	case c.name == "echo":
		return sync.OnceValue(func() string { return echo(c.args) })
	case c.name == "printf" && len(c.args) > 0:
		return sync.OnceValue(func() string { return w.printf(c.args[0], c.args[1:]) })
	case c.name == "cat" && len(c.args) == 0, c.name == "tee":
		return c.input
	case c.name == "pwd" && c.dir != "":
		return constant(c.dir + "\n")
	case c.name == "dirname" && len(c.args) == 1 && known(c.args[0]):
		return constant(path.Dir(strings.TrimSuffix(c.args[0], "/")) + "\n")
	case c.name == "basename" && len(c.args) == 1 && known(c.args[0]):
		return constant(path.Base(c.args[0]) + "\n")
	case c.name == "git rev-parse" && slices.Equal(c.args, []string{"--show-toplevel"}):
		return sync.OnceValue(func() string { return worktreeRoot(c.dir) + "\n" })
	}
	return nil
}

func echo(args []string) string {
	escapes := false
	for len(args) > 0 && among(args[0], "-n -e -E -ne -en") {
		escapes = escapes || strings.Contains(args[0], "e")
		args = args[1:]
	}
	text := strings.Join(args, " ") + "\n"
	if escapes {
		text, _, _ = expand.Format(&expand.Config{}, text, nil)
	}
	return text
}

func (w *walker) printf(format string, args []string) string {
	// A width could ask for any amount of padding.
	if strings.Count(format, "%") != strings.Count(format, "%s") {
		return unknown
	}
	var out strings.Builder
	for w.spend(len(format)) {
		text, used, err := expand.Format(&expand.Config{}, format, args)
		if err != nil {
			break
		}
		out.WriteString(text)
		if args = args[used:]; used == 0 || len(args) == 0 {
			return out.String()
		}
	}
	return unknown
}
