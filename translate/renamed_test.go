package translate

import (
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

const schemasAsParameters = `
job dims
  param pSrc string
  param pDW string
  stage one PxRowGenerator
  stage tgt Oracle
  link none one tgt
    sql-block BEGIN NULL; END;
    after UPDATE #pDW#.CUSTOMER d SET UNTIL = SYSDATE, LIVE = 'N' WHERE LIVE = 'Y'
      + AND EXISTS (SELECT 1 FROM #pSrc#.CLIENT s WHERE s.ID = d.ID AND s.CITY <> d.CITY)
    after INSERT INTO #pDW#.CUSTOMER (ID, CITY, SINCE, UNTIL, LIVE) SELECT s.ID, s.CITY, SYSDATE, NULL, 'Y' FROM #pSrc#.CLIENT s
      + WHERE NOT EXISTS (SELECT 1 FROM #pDW#.CUSTOMER d WHERE d.ID = s.ID AND d.LIVE = 'Y')
    N int
job cities
  param pDW string
  stage src Oracle
  stage tgt Oracle
  link rows src tgt
    select CITY FROM #pDW#.CUSTOMER WHERE LIVE = 'Y'
    refill #pDW#.CITIES
    CITY varchar(40)?
`

func TestGivingASchemaItsNameChangesNoJob(t *testing.T) {
	inProject(t, nil)
	open := func(sketch string, values map[string]string) []*Load {
		put(t, "jobs.dsx", string(exporttest.DSX("UTF-8", exporttest.Sketch(sketch)...)))
		loads := must(Open(t.Context(), Options{Paths: []string{"jobs.dsx"}, Decisions: "decisions", Config: settings.Config{Parameters: values}}, nil)).All()
		if len(loads) != 2 {
			t.Fatalf("there are %d loads and jobs", len(loads))
		}
		return loads
	}
	both := map[string]string{"psrc": "CRM", "pdw": "DW"}
	for _, given := range []map[string]string{nil, {"psrc": "CRM"}} {
		before := open(schemasAsParameters, given)
		for sketch, want := range map[string]bool{schemasAsParameters: false, strings.ReplaceAll(schemasAsParameters, "'Y'", "'J'"): true} {
			for i, load := range open(sketch, both) {
				file := settings.File{Decisions: before[i].stamped(settings.Decisions{Confirmed: true})}
				now := load.origin.evaluate(file)
				if changed := slices.ContainsFunc(now.Findings, func(f Finding) bool { return f.Code == finding.JobChanged }); changed != want || now.Confirmed == want {
					t.Errorf("%s, confirmed with %v: changed is %v, and confirmed %v", load.ID, given, changed, now.Confirmed)
				}
			}
		}
	}
}
