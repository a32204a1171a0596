package repobrain

import (
	"slices"
	"strings"
)

func lessons(blocks []block) []block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return b.kind != bullet || blank(b.text()) })
}

// Remember appends a lesson as one line, with its source in brackets. A lesson that is there
// already, from any source, is not added again.
func Remember(root, lesson, source string) (Added, error) {
	file, err := openForAdding(root, LessonsFile)
	if err != nil {
		return Added{}, err
	}
	lesson, err = oneLine("the lesson", bulletMarker().ReplaceAllString(lesson, ""), true)
	if err != nil {
		return Added{}, err
	}
	if source, err = oneLine("the source", source, true); err != nil {
		return Added{}, err
	}
	// At the start of a bullet these would open a heading, a quote or a code block.
	if strings.IndexAny(lesson, "#>~") == 0 || strings.HasPrefix(lesson, "```") {
		lesson = `\` + lesson
	}
	for _, b := range lessons(file.blocks) {
		if sameLesson(b.text(), lesson) {
			return Added{File: LessonsFile, Line: b.line, Text: "- " + b.text(), Existing: true}, nil
		}
	}
	endsInList := len(file.blocks) > 0 && file.blocks[len(file.blocks)-1].kind == bullet
	return file.add("- "+lesson+" ("+source+")", !endsInList, func(blocks []block) int { return len(lessons(blocks)) })
}

// sameLesson ignores case, a full stop and the source. Other punctuation may be code, and counts.
func sameLesson(saved, lesson string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(saved), strings.TrimSuffix(strings.ToLower(lesson), "."))
	rest = strings.TrimPrefix(rest, ".")
	return ok && (rest == "" || strings.HasPrefix(rest, " (") && strings.HasSuffix(rest, ")"))
}
