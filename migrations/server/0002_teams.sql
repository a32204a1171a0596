-- +goose Up

CREATE TABLE teams (
    id         TEXT   NOT NULL PRIMARY KEY,
    name       TEXT   NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE members (
    team_id   TEXT   NOT NULL REFERENCES teams ON DELETE CASCADE,
    person_id TEXT   NOT NULL REFERENCES people ON DELETE CASCADE,
    role      TEXT   NOT NULL,
    joined_at BIGINT NOT NULL,
    PRIMARY KEY (team_id, person_id)
);
CREATE INDEX members_by_person ON members (person_id);
