// Package store opens the two stores. Production is Postgres and Redis; without
// them the same SQL runs on a SQLite file and the same Lua in this process.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/redis/go-redis/v9"

	"github.com/brainmod/brainmod/migrations"
)

// Config says where the server keeps its data.
type Config struct {
	Data        string `env:"BRAINMOD_DATA" placeholder:"DIR" type:"path" help:"Folder of the embedded database (default: brainmod-server in your configuration folder)."`
	DatabaseURL string `env:"BRAINMOD_DATABASE_URL" placeholder:"URL" help:"Postgres, in place of the embedded database."`
	RedisURL    string `env:"BRAINMOD_REDIS_URL" name:"redis-url" placeholder:"URL" help:"Redis, in place of the embedded one."`
}

// Stores are one node's connections.
type Stores struct {
	DB    *DB
	Redis *redis.Client

	closers []func() error
}

// Open connects to both stores and migrates the database.
func Open(ctx context.Context, config Config) (_ *Stores, err error) {
	if config.DatabaseURL != "" && config.RedisURL == "" {
		// Each node would hold files in a Redis of its own, and grant them all.
		return nil, errors.New("BRAINMOD_DATABASE_URL is set but BRAINMOD_REDIS_URL is not: nodes that share Postgres must share Redis too")
	}
	s := &Stores{}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if config.DatabaseURL == "" {
		if err := s.lock(config); err != nil {
			return nil, err
		}
	}
	if s.DB, err = OpenDB(ctx, config); err != nil {
		return nil, err
	}
	s.closers = append(s.closers, s.DB.Close)
	return s, s.openRedis(ctx, config.RedisURL)
}

// OpenDB opens only the database. It works beside a running server.
func OpenDB(ctx context.Context, config Config) (*DB, error) {
	if config.DatabaseURL != "" {
		db, err := openPostgres(ctx, config.DatabaseURL)
		if err != nil {
			return nil, fmt.Errorf("BRAINMOD_DATABASE_URL: %w", err)
		}
		return db, nil
	}
	dir, err := config.Folder()
	if err != nil {
		return nil, err
	}
	return OpenSQLite(ctx, filepath.Join(dir, "brainmod.db"), migrations.Server())
}

// Folder returns the data folder, creating it for its owner alone.
func (c Config) Folder() (string, error) {
	dir := c.Data
	if dir == "" {
		base, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("set BRAINMOD_DATA or --data: %w", err)
		}
		dir = filepath.Join(base, "brainmod-server")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("BRAINMOD_DATA: %w", err)
	}
	return dir, nil
}

func (s *Stores) lock(config Config) error {
	dir, err := config.Folder()
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "server.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("BRAINMOD_DATA: %w", err)
	}
	if !locked {
		return fmt.Errorf("another brainmod server is using %s; stop it, or give this one its own --data", dir)
	}
	s.closers = append(s.closers, lock.Unlock)
	return nil
}

// Close releases everything that Open took, newest first.
func (s *Stores) Close() error {
	var err error
	for i := len(s.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, s.closers[i]())
	}
	return err
}
