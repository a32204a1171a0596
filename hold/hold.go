// Package hold owns the check-and-claim that keeps two sessions off one file.
package hold

// Holds grants claims.
type Holds struct{}
