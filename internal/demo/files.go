package demo

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
)

// sampleFile is how a sample post names something in content/files: a drawing, or a folder that it offers as a zip.
var sampleFile = regexp.MustCompile(`upload:([\w.-]+)`)

// uploadFiles returns a body with uploads in place of the files that it names.
func (f *filler) uploadFiles(ctx context.Context, author, body string) (string, error) {
	for _, match := range sampleFile.FindAllStringSubmatch(body, -1) {
		upload, err := f.uploadFile(ctx, author, match[1])
		if err != nil {
			return "", err
		}
		body = strings.Replace(body, match[0], site.Media(upload), 1)
	}
	return body, nil
}

func (f *filler) uploadFile(ctx context.Context, author, name string) (id.ID, error) {
	purpose, read := media.Image, content.ReadFile
	if path.Ext(name) == "" {
		purpose, read = media.Attachment, zipFolder
	}
	file, err := read("content/files/" + name)
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", name, err)
	}
	upload, err := f.upload(ctx, author, purpose, name, file)
	if err != nil {
		return 0, fmt.Errorf("upload %s: %w", name, err)
	}
	return upload, nil
}

func zipFolder(name string) ([]byte, error) {
	folder, err := fs.Sub(content, name)
	if err != nil {
		return nil, fmt.Errorf("open the folder: %w", err)
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	err = archive.AddFS(folder)
	if err != nil {
		return nil, fmt.Errorf("pack the folder: %w", err)
	}
	err = archive.Close()
	if err != nil {
		return nil, fmt.Errorf("finish the zip: %w", err)
	}
	return file.Bytes(), nil
}
