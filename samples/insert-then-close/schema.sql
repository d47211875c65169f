CREATE TABLE fleet.vehicle_feed (
    vin           VARCHAR2(17) NOT NULL,
    depot         VARCHAR2(30),
    max_load_kg   NUMBER(6),
    reported_at   DATE NOT NULL
);

CREATE TABLE fleet.vehicle_history (
    history_id    NUMBER(15) NOT NULL,
    vin           VARCHAR2(17) NOT NULL,
    depot         VARCHAR2(30),
    max_load_kg   NUMBER(6),
    date_from     DATE NOT NULL,
    date_to       DATE NOT NULL
);

ALTER TABLE fleet.vehicle_history ADD CONSTRAINT pk_vehicle_history PRIMARY KEY (history_id);
