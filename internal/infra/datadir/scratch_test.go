package datadir

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAStartingServerSparesTheWorkOfARunningCommand(t *testing.T) {
	data, old := t.TempDir(), time.Now().Add(-2*abandonedAfter)
	stays := map[string]bool{
		ServerScratch + "/a": false, CommandScratch + "/running": true, CommandScratch + "/killed": false,
	}
	for name := range stays {
		if err := os.MkdirAll(filepath.Join(data, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chtimes(filepath.Join(data, CommandScratch, "killed"), old, old); err != nil {
		t.Fatal(err)
	}
	if err := clearScratch(data); err != nil {
		t.Fatal(err)
	}
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(data, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
