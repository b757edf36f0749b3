package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAnImageLimitAboveTheDecodersIsRefused(t *testing.T) {
	if _, err := (MediaSettings{MaxImageSize: "100MB"}).limits(); err != nil {
		t.Error(err)
	}
	if _, err := (MediaSettings{MaxImageSize: "101MB"}).limits(); err == nil || !strings.Contains(err.Error(), "PLAZA_MAX_IMAGE_SIZE may be at most 100 MB") {
		t.Errorf("got %v", err)
	}
}

func TestAStartingServerSparesTheWorkOfARunningCommand(t *testing.T) {
	data, old := t.TempDir(), time.Now().Add(-2*abandonedAfter)
	stays := map[string]bool{serverScratch + "/a": false, commandScratch + "/running": true, commandScratch + "/killed": false}
	for name := range stays {
		if err := os.MkdirAll(filepath.Join(data, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chtimes(filepath.Join(data, commandScratch, "killed"), old, old); err != nil {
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
