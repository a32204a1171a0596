package shell

import (
	"slices"
	"strings"
)

// grammar says how a program reads its options, as far as telling them from operands needs.
type grammar struct {
	short    string // letters that take a value, attached or in the next word
	attached string // letters whose optional value is the rest of the word, as in sed -i.bak
	long     string // space-separated long options that take a value in the next word
	ordered  bool   // the first operand ends the options, as for a program that runs another
}

type option struct{ name, value string }

// arguments are a program's words, sorted by a grammar. Option names carry no dashes.
type arguments struct {
	options  []option
	operands []string
}

func (g grammar) parse(words []string) arguments {
	var parsed arguments
	for len(words) > 0 {
		word := words[0]
		switch {
		case word == "--":
			parsed.operands = append(parsed.operands, words[1:]...)
			return parsed
		case len(word) < 2 || word[0] != '-':
			if g.ordered {
				parsed.operands = words
				return parsed
			}
			parsed.operands = append(parsed.operands, word)
			words = words[1:]
			continue
		}
		words = words[1:]
		if wantsValue := g.readOption(word, &parsed); wantsValue && len(words) > 0 {
			parsed.options[len(parsed.options)-1].value = words[0]
			words = words[1:]
		}
	}
	return parsed
}

// readOption records a long option or a cluster of letters, and reports whether the next word is
// the value of the last of them.
func (g grammar) readOption(word string, parsed *arguments) bool {
	if long, ok := strings.CutPrefix(word, "--"); ok {
		name, value, hasValue := strings.Cut(long, "=")
		parsed.options = append(parsed.options, option{name, value})
		return !hasValue && among(name, g.long)
	}
	for i := 1; i < len(word); i++ {
		letter, rest := word[i:i+1], word[i+1:]
		takesValue := strings.Contains(g.short, letter)
		if takesValue || strings.Contains(g.attached, letter) {
			parsed.options = append(parsed.options, option{letter, rest})
			return takesValue && rest == ""
		}
		parsed.options = append(parsed.options, option{name: letter})
	}
	return false
}

// value returns the value of the last option that has one of the names.
func (a arguments) value(names ...string) (string, bool) {
	for _, o := range slices.Backward(a.options) {
		if slices.Contains(names, o.name) {
			return o.value, true
		}
	}
	return "", false
}

func (a arguments) has(names ...string) bool {
	_, found := a.value(names...)
	return found
}

// from returns the operands after the first n.
func (a arguments) from(n int) []string { return a.operands[min(n, len(a.operands)):] }

// first returns the first operand, or "".
func (a arguments) first() string {
	if len(a.operands) == 0 {
		return ""
	}
	return a.operands[0]
}

// among reports whether word is in a space-separated list.
func among(word, list string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
