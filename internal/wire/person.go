package wire

// Me is the person behind a token.
type Me struct {
	Login string `json:"login"`
	Teams []Team `json:"teams"`
}
