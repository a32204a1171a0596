-- +goose Up
-- Times are milliseconds since 1970. Ids are made in Go.

CREATE TABLE people (
    id         TEXT   NOT NULL PRIMARY KEY,
    login      TEXT   NOT NULL UNIQUE, -- lower case
    created_at BIGINT NOT NULL
);

CREATE TABLE tokens (
    id         TEXT    NOT NULL PRIMARY KEY, -- SHA-256 of the token
    person_id  TEXT    NOT NULL REFERENCES people ON DELETE CASCADE,
    kind       TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    team_id    TEXT    NOT NULL, -- '' unless limited to one team
    read_only  BOOLEAN NOT NULL,
    created_at BIGINT  NOT NULL,
    used_at    BIGINT  NOT NULL
);
CREATE INDEX tokens_by_person ON tokens (person_id);

-- Every node follows this log to learn that someone's access changed.
CREATE TABLE access_changes (
    seq       BIGINT NOT NULL PRIMARY KEY,
    person_id TEXT   NOT NULL,
    team_id   TEXT   NOT NULL,
    token_id  TEXT   NOT NULL
);
CREATE TABLE access_counter (seq BIGINT NOT NULL);
INSERT INTO access_counter (seq) VALUES (0);
