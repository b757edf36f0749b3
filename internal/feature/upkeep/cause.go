package upkeep

import (
	"strings"

	"plaza/internal/core/lang"
	"plaza/internal/feature/media"
)

// The causes of a failed backup that Plaza words itself. Their names are stored.
const (
	FolderMissing  = "folder_missing"
	ParentMissing  = "parent_missing"
	UploadsMissing = "uploads_missing"
	noRoom         = "no_room"
	keepsStopping  = "keeps_stopping"
)

// CauseError is such a cause. The zero value stands for any other.
type CauseError struct {
	Key   string // its wording, which says what to do, has the key "backup_cause." + Key
	Value string // what the wording names
}

func (e CauseError) Error() string { return strings.TrimSpace(e.Key + " " + e.Value) }

// Text words the cause.
func (e CauseError) Text(in *lang.Language) string { return in.T("backup_cause."+e.Key, e.Value) }

// NoRoomError refuses a backup that would take a disk's reserve.
type NoRoomError struct {
	Folder string
	Short  int64 // bytes
	// HoldsBackups says that the earlier backups of this kind are on that disk.
	HoldsBackups bool
}

func (e *NoRoomError) Error() string { return e.Unwrap().Error() }

func (e *NoRoomError) Unwrap() error {
	return CauseError{Key: noRoom, Value: e.Folder + ": " + media.FormatSize(e.Short)}
}
