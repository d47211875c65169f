CREATE OR REPLACE PACKAGE ins.policy_etl AS
  c_end_of_time CONSTANT DATE := DATE '4712-12-31';

  -- Applies the feed of one business day to POLICY_DIM.
  PROCEDURE run(p_business_date IN DATE);
END policy_etl;
/
