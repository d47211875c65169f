CREATE OR REPLACE PROCEDURE lib.load_books IS
  v_room     lib.shelf.room%TYPE;
  v_old      lib.book_hist%ROWTYPE;
  v_unplaced PLS_INTEGER := 0;
BEGIN
  FOR b IN (SELECT isbn, shelf_code, changed_on FROM lib.book_extract) LOOP
    BEGIN
      SELECT room INTO v_room FROM lib.shelf WHERE shelf_code = b.shelf_code;
    EXCEPTION
      WHEN NO_DATA_FOUND THEN
        v_room := 'unknown';
        v_unplaced := v_unplaced + 1;
    END;

    BEGIN
      SELECT * INTO v_old FROM lib.book_hist WHERE isbn = b.isbn AND valid_to IS NULL;
      CONTINUE WHEN v_old.room = v_room;
      IF b.changed_on <= v_old.valid_from THEN
        -- A correction, not a move.
        UPDATE lib.book_hist SET room = v_room WHERE book_key = v_old.book_key;
        CONTINUE;
      END IF;
      UPDATE lib.book_hist SET valid_to = b.changed_on WHERE book_key = v_old.book_key;
    EXCEPTION
      WHEN NO_DATA_FOUND THEN NULL;
    END;

    INSERT INTO lib.book_hist VALUES (lib.book_seq.NEXTVAL, b.isbn, v_room, b.changed_on, NULL);
  END LOOP;

  IF v_unplaced > 100 THEN
    RAISE_APPLICATION_ERROR(-20010, 'The list of shelves is out of date');
  END IF;
  COMMIT;
END load_books;
/
