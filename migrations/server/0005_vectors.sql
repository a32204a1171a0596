-- +goose Up
-- Empty unless the operator sets up search by meaning. digest names the words that the
-- vector was made from, and seq the write of the brain that brought them.
CREATE TABLE note_vectors (
    note_id  TEXT   NOT NULL REFERENCES notes ON DELETE CASCADE,
    model    TEXT   NOT NULL,
    brain_id TEXT   NOT NULL,
    seq      BIGINT NOT NULL,
    digest   TEXT   NOT NULL,
    vector   BYTEA  NOT NULL,
    PRIMARY KEY (note_id, model)
);
CREATE INDEX note_vectors_by_seq ON note_vectors (brain_id, model, seq);

-- A brain's writes up to seq have their vectors.
CREATE TABLE embedded_brains (
    brain_id TEXT   NOT NULL REFERENCES brains ON DELETE CASCADE,
    model    TEXT   NOT NULL,
    seq      BIGINT NOT NULL,
    PRIMARY KEY (brain_id, model)
);
