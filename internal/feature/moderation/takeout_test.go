package moderation_test

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func TestAnExportLeavesOutWhatABannedMemberSent(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	messages := func() string {
		body := s.amy.Get("/me/export").Want(200).Body
		archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
		if err != nil {
			t.Fatal(err)
		}
		file, err := fs.ReadFile(archive, "messages.json")
		if err != nil {
			t.Fatal(err)
		}
		return string(file)
	}
	apptest.Holds(t, messages(), "pills", true)
	s.mod.Do("PUT", "/admin/users/spam/ban", JSON{"reason": "Spam"}).Want(204)
	apptest.Holds(t, messages(), "pills", false)
}
