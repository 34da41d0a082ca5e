PRAGMA user_version = 1;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL, older_version INTEGER NOT NULL);
CREATE TABLE classes (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE bases (class_id INTEGER NOT NULL REFERENCES classes, name TEXT NOT NULL);
CREATE TABLE functions (
    id INTEGER PRIMARY KEY, file_id INTEGER REFERENCES files, class_id INTEGER REFERENCES classes,
    name TEXT NOT NULL, symbol TEXT NOT NULL, line INTEGER NOT NULL, last_line INTEGER NOT NULL,
    calls INTEGER, lower_bounds INTEGER NOT NULL);
CREATE TABLE lines (
    id INTEGER PRIMARY KEY, file_id INTEGER NOT NULL REFERENCES files, line INTEGER NOT NULL,
    count INTEGER NOT NULL, required INTEGER NOT NULL);
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY, function_id INTEGER NOT NULL REFERENCES functions,
    file_id INTEGER REFERENCES files, kind TEXT NOT NULL, line INTEGER NOT NULL,
    col INTEGER NOT NULL, last_line INTEGER NOT NULL, count INTEGER NOT NULL, infeasible TEXT,
    required INTEGER NOT NULL);
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY, function_id INTEGER NOT NULL REFERENCES functions,
    file_id INTEGER REFERENCES files, variable TEXT NOT NULL, def_line INTEGER NOT NULL,
    def_col INTEGER NOT NULL, use_line INTEGER NOT NULL, use_col INTEGER NOT NULL, outcome TEXT,
    covered INTEGER NOT NULL, infeasible TEXT, required INTEGER NOT NULL);
CREATE TABLE couplings (
    id INTEGER PRIMARY KEY, function_id INTEGER NOT NULL REFERENCES functions,
    file_id INTEGER REFERENCES files, kind TEXT NOT NULL, name TEXT, line INTEGER NOT NULL,
    col INTEGER NOT NULL, end_id INTEGER NOT NULL REFERENCES far_ends, covered INTEGER NOT NULL,
    infeasible TEXT, required INTEGER NOT NULL);
CREATE TABLE far_ends (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, line INTEGER NOT NULL, col INTEGER NOT NULL,
    name TEXT, function TEXT, class TEXT);
CREATE TABLE stores (
    id INTEGER PRIMARY KEY, function_id INTEGER NOT NULL REFERENCES functions,
    file_id INTEGER REFERENCES files, member TEXT NOT NULL, line INTEGER NOT NULL,
    col INTEGER NOT NULL, covered INTEGER NOT NULL, infeasible TEXT, required INTEGER NOT NULL);
CREATE TABLE tests (
    id INTEGER PRIMARY KEY, name TEXT, runs INTEGER NOT NULL, verdict TEXT, duration_ns INTEGER);
CREATE TABLE hits (
    block_id INTEGER REFERENCES blocks, test_id INTEGER REFERENCES tests,
    PRIMARY KEY (block_id, test_id)) WITHOUT ROWID;
CREATE TABLE line_hits (
    line_id INTEGER REFERENCES lines, test_id INTEGER REFERENCES tests,
    PRIMARY KEY (line_id, test_id)) WITHOUT ROWID;
CREATE TABLE pair_hits (
    pair_id INTEGER REFERENCES pairs, test_id INTEGER REFERENCES tests,
    PRIMARY KEY (pair_id, test_id)) WITHOUT ROWID;
CREATE TABLE coupling_hits (
    coupling_id INTEGER REFERENCES couplings, test_id INTEGER REFERENCES tests,
    PRIMARY KEY (coupling_id, test_id)) WITHOUT ROWID;
CREATE TABLE store_hits (
    store_id INTEGER REFERENCES stores, test_id INTEGER REFERENCES tests,
    PRIMARY KEY (store_id, test_id)) WITHOUT ROWID;
CREATE TABLE figures (
    file_id INTEGER REFERENCES files, function_id INTEGER REFERENCES functions,
    criterion TEXT NOT NULL, covered INTEGER NOT NULL, total INTEGER NOT NULL,
    left_out INTEGER NOT NULL);
