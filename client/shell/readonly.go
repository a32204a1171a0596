package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// fileReaders only read the files that they are given, so their globs need no expanding.
const fileReaders = "ls cat grep egrep fgrep rg ag head tail wc stat file du diff cmp nl od hexdump strings " +
	"cut jq md5sum sha1sum sha256sum shasum cksum tac column comm paste realpath readlink"

const otherReaders = "echo printf pwd true false : test [ sleep date which type whoami id uname hostname " +
	"printenv basename dirname seq tr df ps pgrep exit return wait"

const gitReaders = "status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file " +
	"describe shortlog merge-base branch remote tag config reflog for-each-ref check-ignore fetch"

// sedWrites matches the w and e commands and flags, generously: a false match only costs a scan.
var sedWrites = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^a-zA-Z-])[gpiI]*([wW]\s|e(\s|;|$))`)
})

// ReadOnly reports whether every program in the script is known to leave the working tree alone.
func (s *Script) ReadOnly() bool {
	if s.opaque || len(s.redirects) > 0 {
		return false
	}
	return !slices.ContainsFunc(s.commands, func(c command) bool { return !c.remote && !c.onlyReads() })
}

func (c command) onlyReads() bool {
	anyStartsWith := func(prefix string) bool {
		return slices.ContainsFunc(c.args, func(word string) bool { return strings.HasPrefix(word, prefix) })
	}
	if subcommand, ok := strings.CutPrefix(c.name, "git "); ok {
		return among(subcommand, gitReaders) && !anyStartsWith("--output") &&
			(subcommand != "config" || !anyStartsWith("-f") && !anyStartsWith("--file"))
	}
	switch c.name {
	case "find":
		// What -exec and -delete do is recorded as commands of their own.
		return !anyStartsWith("-fprint") && !anyStartsWith("-fls")
	case "sort":
		return !sortGrammar().parse(c.args).has("o", "output")
	case "tree":
		return !anyStartsWith("-o")
	case "uniq":
		return len(grammar{short: "fsw"}.parse(c.args).operands) < 2
	case "sed":
		return sedOnlyReads(sedGrammar().parse(c.args))
	case "awk":
		return !anyStartsWith("-i") && !anyStartsWith("-f") && !slices.ContainsFunc(c.args, func(word string) bool {
			return strings.ContainsAny(word, ">|"+unknown) || strings.Contains(word, "system")
		})
	}
	return among(c.name, fileReaders) || among(c.name, otherReaders)
}

func sedOnlyReads(args arguments) bool {
	script := []string{args.first()}
	for _, o := range args.options {
		script = append(script, o.value)
	}
	text := strings.Join(script, "\n")
	return !args.has("i", "I", "in-place", "f", "file") && known(text) && !sedWrites().MatchString(text)
}
