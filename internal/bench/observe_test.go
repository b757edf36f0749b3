package bench

import "testing"

func TestParseGauge(t *testing.T) {
	const metrics = "# TYPE plaza_outbox_pending gauge\nplaza_outbox_pending_age 7\nplaza_outbox_pending 1.2e+06\n"
	if got, err := parseGauge(metrics, pendingGauge); got != 1_200_000 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := parseGauge("go_goroutines 9\n", pendingGauge); err == nil {
		t.Error("a missing gauge passed for an empty outbox")
	}
}

func TestParseMemory(t *testing.T) {
	const status = "Name:\tplaza\nVmHWM:\t   90000 kB\nRssAnon:\t    2048 kB\n"
	if got, err := parseMemory(status, "RssAnon"); got != 2<<20 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := parseMemory(status, "VmSwap"); err == nil {
		t.Error("a missing field passed for zero")
	}
}

func TestParseCounterSkipsItsHelpLine(t *testing.T) {
	const metrics = "# HELP plaza_sql_statements_total Statements.\nplaza_sql_statements_total 1.5e+06\n"
	if got := parseCounter(metrics, statementCounter); got != 1_500_000 {
		t.Errorf("got %v", got)
	}
}
