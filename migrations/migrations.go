// Package migrations embeds the SQL schemas. Each statement must run on both
// Postgres and SQLite, and a released migration is never edited.
package migrations

import (
	"embed"
	"io/fs"
)

//go:embed */*.sql
var files embed.FS

// Server is the schema of the server's database.
func Server() fs.FS { return folder("server") }

// Daemon is the schema of a machine's notes.
func Daemon() fs.FS { return folder("daemon") }

func folder(name string) fs.FS {
	sub, err := fs.Sub(files, name)
	if err != nil {
		panic(err) // only for a malformed name
	}
	return sub
}
