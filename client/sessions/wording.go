package sessions

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// listed is how many items a sentence names before it says "and N more".
const listed = 5

// abridge joins the first few of total items.
func abridge(items []string, total int, separator string) string {
	shown := items[:min(len(items), listed)]
	if total > len(shown) {
		return fmt.Sprintf("%s%s(and %d more)", strings.Join(shown, separator), separator, total-len(shown))
	}
	return strings.Join(shown, separator)
}

// who names the owner of a session.
func (b *Sessions) who(holder wire.Holder) string {
	switch {
	case holder.Login == "":
		return "your other session"
	case holder.Login == b.login:
		return strings.TrimSuffix("your session on "+text.Line(holder.Machine), " on ")
	}
	return strings.TrimSuffix(text.Line(holder.Login)+" on "+text.Line(holder.Machine), " on ")
}

// account says who changed which file, on which branch and when, a sentence for each.
func (b *Sessions) account(conflicts []conflict, separator string) string {
	var sentences []string
	for _, c := range conflicts[:min(len(conflicts), listed)] {
		var details []string
		if c.Branch != "" {
			details = append(details, "branch "+c.Branch)
		}
		switch {
		case c.Ended:
			details = append(details, "that session has ended, and its change may be unmerged")
		case c.Status != "":
			details = append(details, "status: "+c.Status)
		}
		sentence := fmt.Sprintf("%s was changed %s by %s", c.file.Path, text.Ago(time.Duration(c.AgeSeconds)*time.Second), b.who(c.Holder))
		if len(details) > 0 {
			sentence += " (" + strings.Join(details, "; ") + ")"
		}
		sentences = append(sentences, text.Line(sentence)+".")
	}
	return abridge(sentences, len(conflicts), separator)
}

// command is one of brainmod's commands as this session's person would type it.
func (s *session) command(line string) string {
	if s.Mod && !s.Headless {
		return "`/brain " + line + "`"
	}
	return "`brainmod " + line + "`"
}

// arguments are the first few files, each once, as they would be typed.
func (s *session) arguments(files []workspace.File) string {
	var typed []string
	for _, file := range files {
		if argument := s.argument(file.Abs); len(typed) < listed && !slices.Contains(typed, argument) {
			typed = append(typed, argument)
		}
	}
	return strings.Join(typed, " ")
}

// argument is a path as it would be typed in the session's folder.
func (s *session) argument(path string) string {
	if relative, err := filepath.Rel(s.Dir, path); err == nil && filepath.IsLocal(relative) && !strings.HasPrefix(relative, "-") {
		path = relative
	}
	quoted, err := syntax.Quote(filepath.ToSlash(path), syntax.LangBash)
	if err != nil {
		return "FILE"
	}
	return text.Line(quoted)
}
