package repobrain

import (
	"slices"
	"strings"
	"unicode"
)

// field is a labelled part of a file, however it was typed: a heading with text below it,
// "Owner: Payments", or "- **Gave up:** speed".
type field struct {
	line   int // 0 when the label is absent
	stated bool
}

// labels maps each accepted spelling of a label, as given by words, to the field's name.
type labels map[string]string

// find returns the fields among blocks, by name.
func (l labels) find(blocks []block) map[string]field {
	fields := map[string]field{}
	// A field that a heading opened runs to the next such heading, and holds no other labels.
	current, level := "", 0
	note := func(name string, line int, value string) {
		if name == "" {
			return
		}
		f := fields[name]
		if f.line == 0 {
			f.line = line
		}
		f.stated = f.stated || !blank(value)
		fields[name] = f
	}
	for _, b := range blocks {
		if b.kind == heading {
			if name, value := l.split(b.text()); name != "" {
				current, level = name, b.level
				note(name, b.line, value)
			} else if b.level <= level || level == 0 {
				current, level = "", 0
			}
			continue
		}
		lines := b.lines
		if b.kind == row {
			lines = []string{strings.Join(b.lines, ":")}
		}
		labelled := false
		for _, line := range lines {
			if name, value := l.split(line); name != "" && level == 0 && b.kind != code {
				current, line, labelled = name, value, true
			}
			note(current, b.line, line)
		}
		if labelled && b.kind != paragraph {
			current = ""
		}
	}
	return fields
}

// split returns the field that a line's label names and the text after it, or "".
func (l labels) split(line string) (name, value string) {
	label, value, _ := strings.Cut(line, ":")
	if len(label) > 80 {
		return "", ""
	}
	return l[strings.TrimLeft(words(label), "0123456789 ")], value
}

// words reduces text to its lower-case letters and digits, so that case, emphasis, punctuation and
// spacing make no difference.
func words(s string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), isSeparator), " ")
}

// blank reports whether a value says nothing: it is empty, a dash or a promise to fill it in.
func blank(value string) bool {
	return slices.Contains([]string{"", "tbd", "tbc", "todo", "to do", "br", "nbsp"}, words(value))
}
