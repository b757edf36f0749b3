// Package disk tells how much room a folder's file system has.
package disk

// Usage is in bytes. Free is what a process without privileges can still write.
type Usage struct{ Free, Total int64 }

// Reserve is the room that backups leave to the site: a tenth of the disk, and at most 2 GB.
func (u Usage) Reserve() int64 { return min(u.Total/10, 2<<30) }
