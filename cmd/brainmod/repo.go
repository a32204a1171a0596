package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/brainmod/brainmod/client/repobrain"
	"github.com/brainmod/brainmod/internal/text"
)

// The exit statuses of `repo check`, beside 0 for a sound brain.
const (
	problemsStatus = 1
	noBrainStatus  = 2
)

type repoCmd struct {
	Init     repoInitCmd     `cmd:"" help:"Create the repo brain's files where they are absent."`
	Check    repoCheckCmd    `cmd:"" help:"Check the repo brain. Exits 0 if sound, 1 with problems, 2 with no brain."`
	Decide   repoDecideCmd   `cmd:"" help:"Add a decision to brain/decisions.md."`
	Remember repoRememberCmd `cmd:"" help:"Add a one-line lesson to brain/lessons.md."`
	Publish  repoPublishCmd  `cmd:"" help:"Open a pull request that adds a note to the repo's docs."`
	Capture  repoCaptureCmd  `cmd:"" help:"In CI: flag the notes that a merged pull request touches, and propose new ones."`
	Settle   repoSettleCmd   `cmd:"" help:"In CI: act on /approve or /deny in an issue of proposed notes."`
}

// brainRoot returns the folder whose brain the working folder belongs to.
func (a *app) brainRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return repobrain.Root(a.ctx, dir), nil
}

type repoInitCmd struct{}

func (repoInitCmd) Run(app *app) error {
	root, err := app.brainRoot()
	if err != nil {
		return err
	}
	changes, initErr := repobrain.Init(root)
	result := struct {
		Root  string             `json:"root"`
		Files []repobrain.Change `json:"files"`
	}{root, changes}
	err = app.print(result, func(w io.Writer) {
		fmt.Fprintf(w, "Repo brain in %s\n", text.Line(root))
		var next []string
		for _, change := range changes {
			fmt.Fprintf(w, "  %s\t%s\n", change.Action, change.File)
			switch {
			case change.Action != repobrain.Created:
			case change.File == repobrain.IntentFile:
				next = append(next, "Fill in Purpose and Owner in "+change.File+", then run `brainmod repo check`.")
			case change.File == repobrain.WorkflowFile:
				next = append(next, "For the check in CI, set the repository variable BRAINMOD_SERVER or BRAINMOD_GIT_URL.")
			}
		}
		for _, step := range next {
			fmt.Fprintln(w, step)
		}
	})
	if initErr != nil {
		return initErr
	}
	return err
}

type repoCheckCmd struct{}

func (repoCheckCmd) Run(app *app) error {
	root, err := app.brainRoot()
	if err != nil {
		return err
	}
	report, err := repobrain.Check(root, time.Now())
	if err != nil {
		app.warn("%s", err)
		return exit(noBrainStatus)
	}
	err = app.print(report, func(w io.Writer) {
		for _, problem := range report.Problems {
			fmt.Fprintln(w, problem)
		}
		for _, warning := range report.Warnings {
			warning.Message = "warning: " + warning.Message
			fmt.Fprintln(w, warning)
		}
		if report.Sound {
			fmt.Fprintf(w, "The brain in %s is sound: %s.\n", text.Line(root), report.Contents())
		} else {
			fmt.Fprintf(w, "The brain in %s has %s.\n", text.Line(root), text.Count(len(report.Problems), "problem"))
		}
	})
	if err == nil && !report.Sound {
		return exit(problemsStatus)
	}
	return err
}
