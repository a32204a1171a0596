package noterule

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

const (
	titleColumns = 72
	slugLength   = 48
)

// Doc gives a note as a page of its repo's docs, and where that belongs from the top of the repo.
func Doc(note wire.Note) (path, markdown string) {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n", inertMarkdown(Title(note)))
	if body := text.Clean(note.Text); strings.TrimSuffix(body, ".") != Title(note) {
		fmt.Fprintf(&page, "%s\n\n", inertMarkdown(body))
	}
	fact := func(name string, format func(string) string, values ...string) {
		var shown []string
		for _, value := range values {
			if value != "" {
				shown = append(shown, format(text.Line(value)))
			}
		}
		if len(shown) > 0 {
			fmt.Fprintf(&page, "- %s: %s\n", name, strings.Join(shown, ", "))
		}
	}
	fact("Kind", inertMarkdown, note.Kind)
	fact("Area", CodeSpan, note.Area)
	fact("Check again when these change", CodeSpan, note.Paths...)
	if !note.ExpiresAt.IsZero() {
		fact("Check again from", inertMarkdown, note.ExpiresAt.UTC().Format(time.DateOnly))
	}
	fact("Tags", inertMarkdown, note.Tags...)
	fact("See", inertMarkdown, note.Links...)
	fact("From note", CodeSpan, note.ShortID())
	return "docs/notes/" + cmp.Or(slug(Title(note)), "note") + "-" + note.ShortID() + ".md", page.String()
}

// Title is the start of a note: its first sentence or line, cut to fit a commit's subject.
func Title(note wire.Note) string {
	line, _, _ := strings.Cut(text.Clean(note.Text), "\n")
	sentence, _, _ := strings.Cut(text.Line(line), ". ")
	return text.Fit(strings.TrimSuffix(sentence, "."), titleColumns)
}

// slug has only what every file system and git ref takes.
func slug(title string) string {
	var words []string
	length := 0
	for word := range strings.FieldsFuncSeq(norm.NFKD.String(strings.ToLower(title)), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}) {
		if length += len(word) + 1; length > slugLength {
			break
		}
		words = append(words, word)
	}
	return strings.Join(words, "-")
}

// CodeSpan makes one line literal in Markdown, where it can link nothing and mention nobody.
func CodeSpan(line string) string {
	fence := "`"
	for strings.Contains(line, fence) {
		fence += "`"
	}
	if fence == "`" {
		return fence + line + fence
	}
	return fence + " " + line + " " + fence
}

// inertMarkdown keeps simple code spans, and leaves no HTML, image, disguised link or code fence.
func inertMarkdown(prose string) string {
	escape := strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "`", "\\`", "~~~", `\~\~\~`).Replace
	lines := strings.Split(prose, "\n")
	for n, line := range lines {
		parts := strings.Split(line, "`")
		// A table's row is cut at each bar, even one in a code span.
		if len(parts)%2 == 0 || strings.Contains(line, "``") || len(lines) > 1 && strings.Contains(line, "|") {
			parts = []string{line}
		}
		for i := 0; i < len(parts); i += 2 {
			parts[i] = escape(parts[i])
		}
		lines[n] = strings.Join(parts, "`")
	}
	return strings.Join(lines, "\n")
}
