package main

import (
	"fmt"
	"io"

	"github.com/brainmod/brainmod/server/backup"
)

// backupCommands are the commands of `admin` that move a server's data.
type backupCommands struct {
	Backup  backupCmd  `cmd:"" help:"Save the embedded database to a new file, while the server runs or not."`
	Restore restoreCmd `cmd:"" help:"Replace the embedded database with a backup, while the server runs or not."`
	Copy    copyCmd    `cmd:"" help:"Copy the embedded database of a stopped server into a new Postgres database."`
}

type backupCmd struct {
	File string `arg:"" type:"path"`
}

func (c backupCmd) Run(app *app, admin *adminCmd) error {
	if err := backup.Save(app.ctx, admin.Store, c.File); err != nil {
		return err
	}
	return app.say(map[string]string{"file": c.File}, "Saved to %s.", c.File)
}

type restoreCmd struct {
	File string `arg:"" type:"path"`
}

func (c restoreCmd) Run(app *app, admin *adminCmd) error {
	done, err := backup.Restore(app.ctx, admin.Store, c.File)
	if err != nil {
		return err
	}
	return app.print(done, func(w io.Writer) {
		fmt.Fprintf(w, "Restored %s.\n", c.File)
		if done.Carried {
			fmt.Fprintln(w, "Revoked tokens, removed members and forgotten notes stay gone. Invites must be made again.")
		} else {
			fmt.Fprintln(w, "Tokens revoked and members removed since that backup work again: remove them again.")
		}
		if done.Replaced != "" {
			fmt.Fprintf(w, "What it replaced is in %s.\n", done.Replaced)
		}
	})
}

type copyCmd struct{}

func (copyCmd) Run(app *app, admin *adminCmd) error {
	rows, err := backup.Copy(app.ctx, admin.Store)
	if err != nil {
		return err
	}
	return app.say(map[string]int{"rows": rows}, "Copied %d rows. Start or restart each node with BRAINMOD_DATABASE_URL and BRAINMOD_REDIS_URL.", rows)
}
