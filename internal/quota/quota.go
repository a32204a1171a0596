// Package quota enforces the limits per person, across all their tokens, interfaces and nodes.
package quota

// Limits are the most that one person may do. 0 is no limit.
type Limits struct {
	Requests int `env:"BRAINMOD_LIMIT_REQUESTS" default:"240" help:"Requests a minute per person; 0 is no limit."`
	Notes    int `env:"BRAINMOD_LIMIT_NOTES" default:"30" help:"Notes an hour per person; 0 is no limit."`
	Messages int `env:"BRAINMOD_LIMIT_MESSAGES" default:"60" help:"Messages an hour per person; 0 is no limit."`
	Invites  int `env:"BRAINMOD_LIMIT_INVITES" default:"20" help:"Invites a day per person; 0 is no limit."`
}

// Quota counts what people do.
type Quota struct{}
