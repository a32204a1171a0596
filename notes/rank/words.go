package rank

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// leadWeight is how many times a word of the first sentence counts.
const leadWeight = 2

// eachWeighted is eachWord with a weight. People say first what a note or a prompt
// is about, and go on to details, code or a pasted log.
func eachWeighted(text string, visit func(word string, weight int32)) {
	lead, _, _ := strings.Cut(text, "\n")
	lead, _, _ = strings.Cut(lead, ". ")
	eachWord(lead, func(word string) { visit(word, leadWeight) })
	eachWord(text[len(lead):], func(word string) { visit(word, 1) })
}

// eachWord calls visit with every word of text, in lower case and without
// accents. An identifier gives its parts and also its whole without
// separators, so that retryCount, retry_count and "retry count" all meet.
// Scripts that are written without spaces give overlapping runs of characters.
func eachWord(text string, visit func(word string)) {
	text = withoutAccents(text)
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		script := scriptOf(first)
		if script == noScript {
			text = text[size:]
			continue
		}
		end := strings.IndexFunc(text, func(r rune) bool {
			return scriptOf(r) != script && (script != spaced || !isJoiner(r))
		})
		if end < 0 {
			end = len(text)
		}
		switch script {
		case spaced:
			splitName(text[:end], visit)
		case ideographic:
			splitIdeographs(text[:end], visit)
		default:
			eachRun([]rune(text[:end]), 3, visit)
		}
		text = text[end:]
	}
}

type script int

const (
	noScript script = iota
	spaced
	ideographic
	unspacedAlphabet
)

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf:
		if r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
			return spaced
		}
		return noScript
	case !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark), unicode.Is(unicode.Variation_Selector, r):
		return noScript
	case strings.ContainsRune(chineseParticles, r):
		return noScript
	// Korean has spaces, but its particles are joined to the word.
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return ideographic
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspacedAlphabet
	}
	return spaced
}

func isJoiner(r rune) bool { return r == '.' || r == '-' }

// splitName takes identifiers joined by dots and dashes, as a file, a package, a
// setting or a version is. The whole says more than its parts.
func splitName(name string, visit func(string)) {
	parts := 0
	for part := range strings.FieldsFuncSeq(name, isJoiner) {
		splitIdentifier(part, visit)
		parts++
	}
	if parts > 1 {
		visit(whole(strings.TrimRightFunc(name, isJoiner)))
	}
}

func whole(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

func splitIdentifier(name string, visit func(string)) {
	parts, start := 0, 0
	emit := func(end int) {
		if end > start {
			parts++
			visit(strings.ToLower(singular(name[start:end])))
		}
	}
	var last rune
	for i, r := range name {
		if r == '_' {
			emit(i)
			start = i + 1
		} else if unicode.IsUpper(r) && (unicode.IsLower(last) || startsWord(name[i+utf8.RuneLen(r):])) {
			emit(i)
			start = i
		}
		last = r
	}
	emit(len(name))
	if parts > 1 {
		visit(whole(name))
	}
}

// singular takes the s off PRs and JWTs, which the stemmer leaves on a word with no vowel.
func singular(word string) string {
	if n := len(word); n > 2 && word[n-1] == 's' && unicode.IsUpper(rune(word[n-2])) && word[n-2] < utf8.RuneSelf {
		return word[:n-1]
	}
	return word
}

// startsWord reports whether a capital before rest begins a word, as the S of
// HTTPServer does and the L of URLs does not.
func startsWord(rest string) bool {
	first, size := utf8.DecodeRuneInString(rest)
	second, _ := utf8.DecodeRuneInString(rest[size:])
	return unicode.IsLower(first) && (first != 's' || unicode.IsLower(second))
}

// splitIdeographs gives pairs, and each Han character too since many are words
// by themselves. Hiragana mostly spells grammar, so pairs that hold it are left out.
func splitIdeographs(run string, visit func(string)) {
	isHiragana := func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }
	for part := range strings.FieldsFuncSeq(run, isHiragana) {
		characters := []rune(part)
		eachRun(characters, 2, visit)
		for _, r := range characters {
			if len(characters) > 1 && unicode.Is(unicode.Han, r) {
				visit(string(r))
			}
		}
	}
}

func eachRun(characters []rune, length int, visit func(string)) {
	length = min(length, len(characters))
	for i := 0; i+length <= len(characters); i++ {
		visit(string(characters[i : i+length]))
	}
}

func withoutAccents(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	var plain strings.Builder
	for _, r := range norm.NFKD.String(text) {
		if spelling := plainSpelling(r); spelling != "" {
			plain.WriteString(spelling)
		} else if r < '\u0300' || r > '\u036f' {
			plain.WriteRune(r)
		}
	}
	return norm.NFC.String(plain.String())
}

// plainSpelling covers the letters that Unicode does not decompose.
func plainSpelling(r rune) string {
	switch unicode.ToLower(r) {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	case 'ı':
		return "i"
	case 'ς':
		return "σ"
	}
	return ""
}

// termOf is the form in which a word is indexed, or "" if it says nothing.
func termOf(word string) string {
	if len(word) == 1 || stopWords()[word] {
		return ""
	}
	return stem(cmp.Or(fullForms()[word], word))
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
