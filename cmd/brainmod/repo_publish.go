package main

import (
	"fmt"

	"github.com/brainmod/brainmod/client/daemon"
	"github.com/brainmod/brainmod/client/publish"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

type repoPublishCmd struct {
	ID       string `arg:"" help:"The note's id."`
	PushOnly bool   `xor:"step" help:"Push the branch and open no pull request, as on a forge other than GitHub."`
	URL      string `xor:"step" placeholder:"URL" help:"Only record the pull request that you opened yourself."`
}

func (c repoPublishCmd) Run(app *app) error {
	note, err := app.noteHere(c.ID)
	if err != nil {
		return err
	}
	if note.Confidence == wire.Deprecated {
		return wire.Invalid("note %s is deprecated; if it holds after all, run `brainmod verify --confirm %[1]s` first", note.ShortID())
	}
	if note.Stale {
		app.warn("check that this still holds; the note is flagged stale: %s", text.Line(note.StaleReason))
	}
	result := publish.Result{URL: c.URL}
	if c.URL == "" {
		repo, err := app.repo()
		if err != nil {
			return err
		}
		if result, err = publish.Note(app.ctx, repo, note, c.PushOnly); err != nil {
			return err
		}
	}
	switch {
	case result.Merged:
		return app.say(result, "The default branch has this note already, in %s.", result.Path)
	case result.URL == "":
		return app.say(result, "Pushed %s on the branch %s. Open a pull request, then run `brainmod repo publish %s --url URL`.", result.Path, result.Branch, note.ShortID())
	}
	edit := wire.NoteEdit{PublishedURL: &result.URL, Confidence: new(wire.Confirmed)}
	if _, err := callNotes[wire.Note](app, "edit", daemon.NoteCall[wire.NoteEdit]{ID: note.ID, In: edit}); err != nil {
		return fmt.Errorf("the pull request is not recorded on the note: %w", err)
	}
	return app.say(result, "Note %s is confirmed, and published in %s", note.ShortID(), text.Line(result.URL))
}
