package repobrain

import (
	"slices"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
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
	if strings.IndexAny(lesson, "#>~") == 0 {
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

// LessonOf words a note as a lesson. A lesson has no area of its own, so the area leads its text.
func LessonOf(note wire.Note) (string, error) {
	switch {
	case note.Confidence == wire.Deprecated:
		return "", wire.Invalid("note %s is deprecated, so it would teach something that no longer holds", note.ShortID())
	case note.Area != "":
		return "In `" + note.Area + "`: " + note.Text, nil
	}
	return note.Text, nil
}

// SourceOf names a note as a lesson's source, for readers who cannot see the note.
func SourceOf(note wire.Note) string {
	source := "note " + note.ShortID()
	if note.Author != "" {
		source += " by " + note.Author
	}
	return strings.Join(append([]string{source, note.CreatedAt.Format(time.DateOnly)}, note.Links...), ", ")
}
