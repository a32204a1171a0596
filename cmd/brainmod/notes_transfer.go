package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// maxImport is about 200,000 notes.
const maxImport = 128 << 20

type exportCmd struct{}

func (exportCmd) Run(app *app) error {
	notes, err := callNotes[[]wire.Note](app, "export", daemon.NoteCall[struct{}]{})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(app.stdout)
	for _, note := range notes {
		line, err := json.Marshal(note)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, escapeUnprintable(string(line)))
	}
	return out.Flush()
}

// escapeUnprintable keeps JSON safe in a terminal. A bare U+FFFD is escaped too,
// because an import takes it for a sign of the wrong encoding.
func escapeUnprintable(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if r == utf8.RuneError || r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

type importCmd struct {
	File string `arg:"" help:"One JSON object a line, as export prints them; - is standard input."`
}

func (c importCmd) Run(app *app) error {
	input := app.stdin
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	saved, err := io.ReadAll(io.LimitReader(input, maxImport+1))
	if err != nil {
		return err
	} else if len(saved) > maxImport {
		return wire.Invalid("an import is at most %d MiB; split the file", maxImport>>20)
	}
	lines, err := text.Decode(saved)
	if err != nil {
		return err
	}
	counts, err := callNotes[wire.NotesImported](app, "import", daemon.NoteCall[string]{In: lines})
	switch {
	case err != nil:
		return err
	case counts.Existing > 0:
		return app.say(counts, "Imported %s, and skipped %d that you had.", text.Count(counts.Added, "note"), counts.Existing)
	}
	return app.say(counts, "Imported %s.", text.Count(counts.Added, "note"))
}

type uploadCmd struct {
	Yes bool `short:"y" help:"Do not ask."`
}

func (c uploadCmd) Run(app *app) error {
	offer, err := callNotes[wire.NoteOffer](app, "offer", daemon.NoteCall[struct{}]{})
	switch {
	case err != nil:
		return err
	case offer.Notes == 0:
		return app.say(offer, "There are no notes to upload.")
	case !c.Yes && !agreesTo(app, offer):
		return exit(1)
	}
	if _, err := callNotes[wire.NoteOffer](app, "upload", daemon.NoteCall[wire.NoteOffer]{In: offer}); err != nil {
		return err
	}
	return app.say(offer, "Uploading %s to %s.", text.Count(offer.Notes, "note"), offer.Server)
}

// offerUpload asks, after a sign-in, about the notes that were written signed out.
func offerUpload(app *app) error {
	offer, err := callNotes[wire.NoteOffer](app, "offer", daemon.NoteCall[struct{}]{})
	if err != nil || offer.Notes == 0 || !agreesTo(app, offer) {
		return err
	}
	_, err = callNotes[wire.NoteOffer](app, "upload", daemon.NoteCall[wire.NoteOffer]{In: offer})
	if err == nil {
		fmt.Fprintf(app.stderr, "Uploading %s.\n", text.Count(offer.Notes, "note"))
	}
	return err
}

func agreesTo(app *app, offer wire.NoteOffer) bool {
	notes := text.Count(offer.Notes, "note")
	yes, _ := app.confirm(fmt.Sprintf("Upload the %s kept only on this machine to your account on %s?", notes, offer.Server))
	if !yes {
		app.warn("keeping %s on this machine only; to sync with your account on %s, run `brainmod upload --yes`", notes, offer.Server)
	}
	return yes
}
