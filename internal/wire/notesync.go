package wire

// MaxNoteChanges is the most changes that one sync carries.
const MaxNoteChanges = 100

// NoteSync sends a replica's changes and asks for everyone else's.
type NoteSync struct {
	Cursors map[string]string `json:"cursors,omitempty" doc:"By brain id, as the last answer gave them."`
	Changes []NoteChange      `json:"changes,omitempty" maxItems:"100"`
}

// NoteChange is a put, an edit or, with neither, a forget. Each is safe to repeat.
type NoteChange struct {
	Note string    `json:"note" doc:"The note's whole id."`
	Team string    `json:"team,omitempty" doc:"The id of the note's team."`
	Put  *Note     `json:"put,omitempty" doc:"A new note, or one that the server has lost."`
	Edit *NoteEdit `json:"edit,omitempty"`
}

// NoteResult is what became of one change.
type NoteResult struct {
	Note       *Note  `json:"note,omitempty" doc:"The note as it now stands. Its id differs if the same note was there already."`
	Forgotten  bool   `json:"forgotten,omitempty"`
	Refused    string `json:"refused,omitempty" doc:"Why the change will never be accepted."`
	RetryAfter int    `json:"retry_after,omitempty" doc:"Seconds until the limit on new notes admits it."`
}

// NoteSynced answers a sync.
type NoteSynced struct {
	Account string       `json:"account" doc:"Equal for tokens that may share one replica."`
	Login   string       `json:"login"`
	Results []NoteResult `json:"results,omitempty" doc:"One for each change, or none at all if a brain was reset."`
	Brains  []Brain      `json:"brains" doc:"Every brain that the caller may read, their own first."`
	More    bool         `json:"more,omitempty" doc:"Sync again for the rest."`
}

// Brain is one person's or one team's notes, with what changed after a cursor.
type Brain struct {
	ID        string   `json:"id" doc:"The id of the person or the team."`
	TeamName  string   `json:"team_name,omitempty" doc:"Empty for the caller's own brain."`
	Owner     bool     `json:"owner,omitempty" doc:"The caller may edit and forget every note in it."`
	Cursor    string   `json:"cursor"`
	Reset     bool     `json:"reset,omitempty" doc:"The server does not know the cursor, as after a restore, and starts from the beginning."`
	Notes     []Note   `json:"notes,omitempty"`
	Forgotten []string `json:"forgotten,omitempty"`
}

// NoteOffer is what a person is asked before notes that they wrote signed out upload.
type NoteOffer struct {
	Notes  int    `json:"notes"`
	Server string `json:"server"`
}

// NotesImported counts the lines of an import.
type NotesImported struct {
	Added    int `json:"added"`
	Existing int `json:"existing"`
}
