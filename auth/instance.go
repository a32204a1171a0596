package auth

import (
	"context"

	"github.com/brainmod/brainmod/internal/wire"
)

// Instance returns the random id of this server's database, making it at first start.
func (a *Accounts) Instance(ctx context.Context) (id string, err error) {
	err = a.db.QueryRowContext(ctx, `
		INSERT INTO instance (one, id) VALUES (1, $1)
		ON CONFLICT (one) DO UPDATE SET one = 1 RETURNING id`, wire.NewID()).Scan(&id)
	return id, err
}
