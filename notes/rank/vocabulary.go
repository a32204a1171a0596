package rank

import (
	_ "embed"
	"strings"
	"sync"
	"unicode/utf8"
)

const chineseParticles = "的了吗嗎呢吧啊是我你您他她它们們这這那么麼很也"

var (
	//go:embed stop.txt
	stopList string
	//go:embed common.txt
	commonList string
)

// stopWords are grammar and small talk. They are not indexed.
var stopWords = sync.OnceValue(func() map[string]bool {
	return setOf(stopList, withoutAccents)
})

// commonTerms turn up in talk about any subject. They count in a note's score,
// but sharing one with a prompt is no sign that the note is about the same thing.
var commonTerms = sync.OnceValue(func() map[string]bool {
	return setOf(commonList, stem)
})

func isCommon(term string) bool {
	return commonTerms()[term] || utf8.RuneCountInString(term) == 1 ||
		len(term) <= 2 && strings.Trim(term, "0123456789") == ""
}

func setOf(list string, form func(string) string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[form(word)] = true
	}
	return set
}
