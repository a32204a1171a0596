package wire

import "time"

// MaxMessage is the most characters in a message.
const MaxMessage = 1000

// InboxPage is the most messages in one listing.
const InboxPage = 200

// NewMessage is a message to send.
type NewMessage struct {
	ID   string `json:"id,omitempty" doc:"Made by the client, so that a retry sends nothing twice"`
	To   string `json:"to" doc:"@login, @login/session, #team or all"`
	Text string `json:"text"`
}

// Message is a message as its recipient sees it.
type Message struct {
	ID      string    `json:"id"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	Text    string    `json:"text"`
	Session string    `json:"session,omitempty" doc:"The session that it was addressed to"`
	SentAt  time.Time `json:"sent_at"`
	Taken   bool      `json:"taken,omitempty" doc:"An agent has been given it"`
}

// Sent is a message as its sender sees it.
type Sent struct {
	Message
	Recipients int `json:"recipients" doc:"How many people it went to"`
}

// Take asks for the waiting messages, on behalf of a session that starts a turn.
type Take struct {
	Session string `json:"session"`
	Attempt string `json:"attempt,omitempty" doc:"Made by the client; repeating it returns the same messages"`
}

// Messages is a list of messages, oldest first.
type Messages struct {
	Messages []Message `json:"messages"`
}
