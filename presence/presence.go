// Package presence owns sessions and their touches: who is live, and where.
package presence

// Presence is the sessions in Redis.
type Presence struct{}
