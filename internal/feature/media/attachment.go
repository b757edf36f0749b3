package media

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/picture"
)

const (
	pdfType = "application/pdf"
	zipType = "application/zip"
)

// attachmentLabels has the types that an attachment can be of.
var attachmentLabels = map[string]string{pdfType: "PDF", zipType: "ZIP"}

var (
	errAttachmentFormat = fault.New(fault.Invalid, "attachment_format",
		"An attachment must be a PDF or a zip file. Put any other file into a zip.")
	errAttachmentTruncated = fault.New(fault.Invalid, "attachment_truncated",
		"This attachment is cut off before its end. Upload the complete file.")
)

// isDownload reports whether files of a type could act as a page of this site, if a browser showed them as one.
func isDownload(contentType string) bool {
	return attachmentLabels[contentType] != "" || contentType == picture.SVGType
}

// processAttachment checks the staged bytes as they are at this moment, and stores those same bytes.
func (s *Service) processAttachment(ctx context.Context, row store.Media, w *work) error {
	source, err := w.fetch(ctx, stagingKey(row.ID, row.OwnerID, row.Purpose))
	if err != nil {
		return err
	}
	return w.addAttachment(ctx, source)
}

// addAttachment goes by how a file starts and ends. It never unpacks or parses one.
func (w *work) addAttachment(ctx context.Context, source string) error {
	head, tail, err := ends(source)
	if err != nil {
		return fmt.Errorf("read the attachment: %w", err)
	}
	const endOfZip = "PK\x05\x06"
	var contentType, lastMark string
	switch {
	case bytes.HasPrefix(head, []byte("%PDF-")):
		contentType, lastMark = pdfType, "%%EOF"
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte(endOfZip)):
		contentType, lastMark = zipType, endOfZip
	default:
		return errAttachmentFormat
	}
	if !bytes.Contains(tail, []byte(lastMark)) {
		return errAttachmentTruncated
	}
	return w.add(ctx, source, strings.ToLower(attachmentLabels[contentType]), file{Type: contentType})
}

// tailLength holds a zip's last record with the longest comment that can follow it.
const tailLength = 22 + 1<<16

func ends(path string) (head, tail []byte, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	head, err = io.ReadAll(io.NewSectionReader(f, 0, 8))
	if err != nil {
		return nil, nil, err
	}
	tail, err = io.ReadAll(io.NewSectionReader(f, max(0, info.Size()-tailLength), tailLength))
	return head, tail, err
}

// maxStem leaves room for an extension in the 255 bytes that file systems allow.
const maxStem = 240

// downloadName makes a member's name for a file safe to save under. It always ends in the extension of what the file
// really is, so setup.exe is saved as setup.exe.zip.
func downloadName(given string, upload id.ID, extension string) string {
	stem := given[strings.LastIndexAny(given, `/\`)+1:]
	stem = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"|?*`, r) || !unicode.IsGraphic(r) {
			return '_'
		}
		return r
	}, stem)
	dot := strings.LastIndexByte(stem, '.')
	if dot >= 0 && strings.EqualFold(stem[dot+1:], extension) {
		stem = stem[:dot]
	}
	stem = strings.Trim(strings.ToValidUTF8(stem[:min(len(stem), maxStem)], ""), ". ")
	if stem == "" {
		stem = upload.String()
	}
	return stem + "." + extension
}
