-- Only the days of tonight's trips are added up again.
CREATE OR REPLACE PROCEDURE cycle_dw.summarise_days AS
BEGIN
  DELETE FROM cycle_dw.day_summary WHERE trip_day IN (SELECT trip_day FROM cycle_dw.stg_trip);

  INSERT INTO cycle_dw.day_summary (trip_day, zone, trips, fare_cents)
  SELECT trip_day, zone, COUNT(*), SUM(fare_cents)
    FROM cycle_dw.f_trip
   WHERE trip_day IN (SELECT trip_day FROM cycle_dw.stg_trip)
   GROUP BY trip_day, zone;
  COMMIT;
END;
/

-- A rider's trips lie under all of the rider's versions.
CREATE OR REPLACE PROCEDURE cycle_dw.total_riders AS
BEGIN
  EXECUTE IMMEDIATE 'TRUNCATE TABLE cycle_dw.rider_total';

  INSERT INTO cycle_dw.rider_total (rider_id, trips, minutes)
  SELECT h.rider_id, COUNT(*), SUM(f.minutes)
    FROM cycle_dw.f_trip f
    JOIN cycle_dw.rider_hist h ON h.rider_sk = f.rider_sk
   GROUP BY h.rider_id;
  COMMIT;
END;
/
