package client

import (
	"context"
	"net/http"

	"github.com/brainmod/brainmod/internal/wire"
)

// SyncNotes sends a replica's changes and fetches everyone's.
func (c *Client) SyncNotes(ctx context.Context, in wire.NoteSync) (wire.NoteSynced, error) {
	return Call[wire.NoteSynced](ctx, c, http.MethodPost, "/v1/notes/sync", in)
}
