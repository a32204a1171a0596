package wire

// Me is the person behind a token.
type Me struct {
	ID       string `json:"id" doc:"Stays the same when the login changes"`
	Login    string `json:"login"`
	Teams    []Team `json:"teams"`
	Instance string `json:"instance" doc:"Tells this server from another at the same address"`
}
