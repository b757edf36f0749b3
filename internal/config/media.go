package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"plaza/internal/feature/media"
	"plaza/internal/infra/picture"
)

// MediaSettings say where uploads go and how large they may be.
type MediaSettings struct {
	S3URL             string        `name:"s3-url" env:"PLAZA_S3_URL" placeholder:"URL" help:"Keep uploads in this S3 bucket instead of the data folder."`
	S3URLFile         string        `name:"s3-url-file" env:"PLAZA_S3_URL_FILE" placeholder:"FILE" help:"Read the S3 URL from a file."`
	AssetURL          string        `env:"PLAZA_ASSET_URL" placeholder:"URL" help:"Serve styles, scripts and public uploads through this CDN."`
	MediaQuota        string        `env:"PLAZA_MEDIA_QUOTA" placeholder:"SIZE" help:"The room for each member's uploads (default: 20GB)."`
	MaxImageSize      string        `env:"PLAZA_MAX_IMAGE_SIZE" placeholder:"SIZE" help:"The largest image (default: 50MB)."`
	MaxVideoSize      string        `env:"PLAZA_MAX_VIDEO_SIZE" placeholder:"SIZE" help:"The largest video (default: 1GB)."`
	MaxAttachmentSize string        `env:"PLAZA_MAX_ATTACHMENT_SIZE" placeholder:"SIZE" help:"The largest PDF or zip (default: 50MB)."`
	MaxVideoLength    time.Duration `env:"PLAZA_MAX_VIDEO_LENGTH" placeholder:"TIME" help:"The longest video (default: 10m)."`
	FFmpeg            string        `name:"ffmpeg" env:"PLAZA_FFMPEG" placeholder:"PATH" help:"The ffmpeg program, or off (default: the one on the PATH)."`
}

func (s MediaSettings) onS3() bool { return s.S3URL != "" || s.S3URLFile != "" }

// MediaLimits parses the limits on uploads.
func (s MediaSettings) MediaLimits() (l media.Limits, err error) {
	size := func(name, value string) int64 {
		bytes, problem := humanize.ParseBytes(binaryUnits.ReplaceAllString(value, "${1}iB"))
		if problem != nil || bytes == 0 || bytes > math.MaxInt64/2 {
			err = errors.Join(err, fmt.Errorf("%s: %q is not a size like 500MB or 2GB", name, value))
			return 0
		}
		return int64(bytes)
	}
	l.Quota = size("PLAZA_MEDIA_QUOTA", cmp.Or(s.MediaQuota, "20GB"))
	l.ImageBytes = size("PLAZA_MAX_IMAGE_SIZE", cmp.Or(s.MaxImageSize, "50MB"))
	if l.ImageBytes > picture.MaxBytes {
		err = errors.Join(err, fmt.Errorf("PLAZA_MAX_IMAGE_SIZE may be at most %s", media.FormatSize(picture.MaxBytes)))
	}
	l.VideoBytes = size("PLAZA_MAX_VIDEO_SIZE", cmp.Or(s.MaxVideoSize, "1GB"))
	l.AttachmentBytes = size("PLAZA_MAX_ATTACHMENT_SIZE", cmp.Or(s.MaxAttachmentSize, "50MB"))
	l.VideoLength = cmp.Or(s.MaxVideoLength, 10*time.Minute)
	if l.VideoLength < time.Second {
		err = errors.Join(err, errors.New("PLAZA_MAX_VIDEO_LENGTH must be a second or more"))
	}
	return l, err
}

// cdnAddress admits nothing that would need escaping in a page or its security policy.
var cdnAddress = regexp.MustCompile(`^https?://[a-zA-Z0-9][a-zA-Z0-9.-]*(:[0-9]+)?(/[\w~-][\w.~-]*)*$`)

// AssetBase returns the CDN's address without a trailing slash, or nothing.
func (s MediaSettings) AssetBase() string { return strings.TrimRight(s.AssetURL, "/") }

// CheckAssetURL refuses a CDN that the pages at baseURL could not load from.
func (s MediaSettings) CheckAssetURL(baseURL string) error {
	switch {
	case s.AssetURL == "":
	case !cdnAddress.MatchString(s.AssetBase()):
		return errors.New("PLAZA_ASSET_URL must be like https://cdn.example.com, with or without a path")
	case strings.HasPrefix(baseURL, "https:") && !strings.HasPrefix(s.AssetURL, "https:"):
		return errors.New(
			"PLAZA_ASSET_URL must start with https, as PLAZA_BASE_URL does, or browsers would not load from it")
	}
	return nil
}

// binaryUnits reads 1GB as 2^30 bytes, the larger of its two meanings.
var binaryUnits = regexp.MustCompile(`(?i)([kmgt])b?$`)
