package app

import (
	"strings"
	"testing"
)

func TestAnImageLimitAboveTheDecodersIsRefused(t *testing.T) {
	if _, err := (MediaSettings{MaxImageSize: "100MB"}).limits(); err != nil {
		t.Error(err)
	}
	_, err := (MediaSettings{MaxImageSize: "101MB"}).limits()
	if err == nil || !strings.Contains(err.Error(), "PLAZA_MAX_IMAGE_SIZE may be at most 100 MB") {
		t.Errorf("got %v", err)
	}
}
