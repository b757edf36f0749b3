// Package s3test gives tests room of their own in a real bucket.
package s3test

import (
	"crypto/rand"
	"os"
	"strings"
)

// URL returns a new prefix in the bucket that PLAZA_S3_URL names, or nothing if that is unset.
func URL() string {
	bucket, options, _ := strings.Cut(os.Getenv("PLAZA_S3_URL"), "?")
	if bucket == "" {
		return ""
	}
	return bucket + "/test-" + rand.Text() + "?" + options
}
