// Package backup saves the embedded database to a file, restores it, and copies it into Postgres.
package backup

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/migrations"
)

//go:embed carry.sql
var carrySQL string

// Save writes the embedded database, which may be in use, to a new file that only its owner can read.
func Save(ctx context.Context, config store.Config, file string) error {
	database, err := embeddedFile(config)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(file); err == nil {
		return wire.Invalid("%s exists already; name a new file", file)
	}
	if err := requireFile(database); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".partial")
	if err != nil {
		return err
	}
	partial.Close()
	defer os.Remove(partial.Name())
	if err := store.Snapshot(ctx, database, partial.Name()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), file)
}

// Restored says what a restore did.
type Restored struct {
	// Replaced is a backup of what was there before, if anything was.
	Replaced string `json:"replaced,omitempty"`
	// Carried says that revocations, removals and forgets made since the backup still stand.
	Carried bool `json:"carried"`
}

// Restore replaces the embedded database with a backup, in one transaction. The
// server may be running, unless the backup is another server's.
func Restore(ctx context.Context, config store.Config, file string) (done Restored, err error) {
	database, err := embeddedFile(config)
	if err != nil {
		return done, err
	}
	source, discard, err := stage(ctx, file, filepath.Dir(database))
	if err != nil {
		return done, err
	}
	defer discard()
	if requireFile(database) == nil {
		done.Replaced = filepath.Join(filepath.Dir(database), "replaced-"+time.Now().UTC().Format("20060102-150405.000")+".db")
	}
	db, err := store.OpenDB(ctx, config)
	if err != nil {
		return done, fmt.Errorf("%w; if it is damaged, restore into a new --data folder", err)
	}
	defer db.Close()
	if done.Carried, err = sameInstance(ctx, source, db); err != nil {
		return done, err
	}
	if !done.Carried {
		// A running server would go on announcing the id that it started with.
		unlock, err := config.Lock()
		if err != nil {
			return done, fmt.Errorf("the backup is of a different server, and %w", err)
		}
		defer unlock() //nolint:errcheck // the lock ends with the process too
	}
	return done, db.Tx(ctx, func(tx *sql.Tx) error {
		// The transaction keeps other writers out, so this copy misses nothing.
		if done.Replaced != "" {
			if err := Save(ctx, config, done.Replaced); err != nil {
				return err
			}
		}
		if done.Carried {
			if err := carry(ctx, source, done.Replaced); err != nil {
				return err
			}
		}
		_, err := store.Replace(ctx, tx, source)
		return err
	})
}

// Copy puts the embedded database into a Postgres that nobody has signed in to, and
// returns how many rows that is. The server must be stopped, or its later writes would be lost.
func Copy(ctx context.Context, config store.Config) (rows int, err error) {
	if config.DatabaseURL == "" {
		return 0, wire.Invalid("set BRAINMOD_DATABASE_URL to the Postgres to copy into")
	}
	database, err := config.File()
	if err == nil {
		err = requireFile(database)
	}
	if err != nil {
		return 0, err
	}
	unlock, err := config.Lock()
	if err != nil {
		return 0, err
	}
	defer unlock() //nolint:errcheck // the lock ends with the process too
	source, discard, err := stage(ctx, database, filepath.Dir(database))
	if err != nil {
		return 0, err
	}
	defer discard()
	db, err := store.OpenDB(ctx, config)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.Tx(ctx, func(tx *sql.Tx) error {
		var used bool
		if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM people WHERE signed_in_at <> 0)`).Scan(&used); err != nil {
			return err
		} else if used {
			return wire.Invalid("people have signed in to the database in BRAINMOD_DATABASE_URL; copy into a new one")
		}
		rows, err = store.Replace(ctx, tx, source)
		return err
	})
	return rows, err
}

// stage opens a copy of a server's database, made under dir and brought to this build's schema.
func stage(ctx context.Context, file, dir string) (db *store.DB, discard func(), err error) {
	if dir, err = os.MkdirTemp(dir, "staged"); err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(dir)
		}
	}()
	staged := filepath.Join(dir, "brainmod.db")
	if err := store.Snapshot(ctx, file, staged); err != nil {
		return nil, nil, err
	}
	if db, err = store.OpenSQLite(ctx, staged, migrations.Server()); err != nil {
		return nil, nil, fmt.Errorf("%s cannot be used: %w", file, err)
	}
	// Migrating makes an empty server's database of an empty file, or of another program's.
	var used bool
	err = db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM instance) OR EXISTS (SELECT 1 FROM people)`).Scan(&used)
	if err != nil || !used {
		db.Close()
		return nil, nil, wire.Invalid("%s holds no data of a brainmod server", file)
	}
	return db, func() {
		db.Close()
		os.RemoveAll(dir)
	}, nil
}

func sameInstance(ctx context.Context, source, db *store.DB) (same bool, err error) {
	ids, err := store.All(ctx, source, store.Column[string], `SELECT id FROM instance`)
	if len(ids) == 0 {
		return false, err
	}
	err = db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM instance WHERE id = $1)`, ids[0]).Scan(&same)
	return same, err
}

func carry(ctx context.Context, source *store.DB, replaced string) error {
	conn, err := source.Conn(ctx) // a database is attached to one connection
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `ATTACH $1 AS replaced`, replaced); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, carrySQL)
	return err
}

func embeddedFile(config store.Config) (string, error) {
	if config.DatabaseURL != "" {
		return "", wire.Invalid("BRAINMOD_DATABASE_URL is set, and this is for the embedded database; use pg_dump and pg_restore")
	}
	return config.File()
}

func requireFile(database string) error {
	_, err := os.Stat(database)
	if errors.Is(err, fs.ErrNotExist) {
		return wire.Invalid("there is no database in %s; set BRAINMOD_DATA or --data to the server's folder", filepath.Dir(database))
	}
	return err
}
