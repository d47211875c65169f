CREATE TABLE lib.book_extract (
  isbn       VARCHAR2(13) PRIMARY KEY,
  shelf_code VARCHAR2(4),
  changed_on DATE NOT NULL
);

CREATE TABLE lib.shelf (
  shelf_code VARCHAR2(4) PRIMARY KEY,
  room       VARCHAR2(20) NOT NULL
);

CREATE TABLE lib.book_hist (
  book_key   NUMBER(10) PRIMARY KEY,
  isbn       VARCHAR2(13),
  room       VARCHAR2(20),
  valid_from DATE,
  valid_to   DATE
);

CREATE SEQUENCE lib.book_seq;
