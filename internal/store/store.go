// Package store opens the two stores. Production is Postgres and Redis; without
// them the same SQL runs on a SQLite file and the same Lua in this process.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/redis/go-redis/v9"

	"github.com/brainmod/brainmod/migrations"
)

// Config says where the server keeps its data.
type Config struct {
	Data        string `env:"BRAINMOD_DATA" placeholder:"DIR" type:"path" default:"" help:"Folder of the embedded database (default: brainmod-server in your configuration folder)."`
	DatabaseURL string `env:"BRAINMOD_DATABASE_URL" placeholder:"URL" help:"Postgres, in place of the embedded database."`
	RedisURL    string `env:"BRAINMOD_REDIS_URL" name:"redis-url" placeholder:"URL" help:"Redis, in place of the embedded one."`
	NoEmbedded  bool   `env:"BRAINMOD_NO_EMBEDDED" help:"Refuse to run without Postgres and Redis."`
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
		unlock, err := config.Lock()
		if err != nil {
			return nil, err
		}
		s.closers = append(s.closers, unlock)
	}
	if s.DB, err = OpenDB(ctx, config); err != nil {
		return nil, err
	}
	s.closers = append(s.closers, s.DB.Close)
	if s.DB.watch != nil {
		s.run(s.DB.watch.run)
	}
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
	file, err := config.File()
	if err != nil {
		return nil, err
	}
	return OpenSQLite(ctx, file, migrations.Server())
}

// File returns the path of the embedded database, which may not exist yet.
func (c Config) File() (string, error) {
	dir, err := c.Folder()
	return filepath.Join(dir, "brainmod.db"), err
}

// Folder returns the data folder, creating it for its owner alone.
func (c Config) Folder() (string, error) {
	if c.NoEmbedded && c.DatabaseURL == "" {
		return "", errors.New("BRAINMOD_NO_EMBEDDED is on, so set BRAINMOD_DATABASE_URL and BRAINMOD_REDIS_URL")
	}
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

// Lock takes the data folder, which one server at a time may use.
func (c Config) Lock() (unlock func() error, err error) {
	dir, err := c.Folder()
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "server.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("BRAINMOD_DATA: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another brainmod server is using %s (BRAINMOD_DATA); stop it first", dir)
	}
	return lock.Unlock, nil
}

// Check tries a write that changes nothing, which a replica refuses too, and names the store that failed.
func (s *Stores) Check(ctx context.Context) (name string, err error) {
	if _, err := s.DB.ExecContext(ctx, `DELETE FROM goose_db_version WHERE FALSE`); err != nil {
		return "the database", err
	}
	return "Redis", s.Redis.Set(ctx, "brainmod:ready", "", time.Millisecond).Err()
}

// run runs a worker until Close, which stops it before releasing anything taken earlier.
func (s *Stores) run(worker func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { worker(ctx) })
	s.closers = append(s.closers, func() error {
		stop()
		running.Wait()
		return nil
	})
}

// Close releases everything that Open took, newest first.
func (s *Stores) Close() error {
	var err error
	for _, release := range slices.Backward(s.closers) {
		err = errors.Join(err, release())
	}
	return err
}
