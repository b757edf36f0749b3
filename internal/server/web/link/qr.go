package link

import (
	"fmt"

	qr "github.com/piglig/go-qr"

	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

// A scanner needs the quiet modules around a QR code to find it on a dark page.
const pixelsPerModule, quietModules = 16, 4

// qrFormats has each format's border, which the library measures in modules for a PNG, but in pixels for an SVG.
var qrFormats = []struct {
	extension, contentType string
	border                 int
	draw                   func(*qr.QrCode, *qr.QrCodeImgConfig) ([]byte, error)
}{
	{"png", "image/png", quietModules, (*qr.QrCode).ToPNGBytes},
	{"svg", "image/svg+xml", quietModules * pixelsPerModule, (*qr.QrCode).ToSVGBytes},
}

// mountQRCodes serves qr.png and qr.svg below a pattern, as codes of the address that find returns.
func mountQRCodes(
	router *ui.Router, pattern string, who server.Who, cacheControl string, find func(*ui.Request) (string, error),
) {
	for _, format := range qrFormats {
		router.Handle("GET "+pattern+"/qr."+format.extension, who, func(r *ui.Request) error {
			address, err := find(r)
			if err != nil {
				return err
			}
			symbol, err := qr.EncodeText(address, qr.Medium)
			if err != nil {
				return fmt.Errorf("encode a QR code: %w", err)
			}
			image, err := format.draw(symbol, qr.NewQrCodeImgConfig(pixelsPerModule, format.border))
			if err != nil {
				return fmt.Errorf("draw a QR code: %w", err)
			}
			return r.Send(format.contentType, cacheControl, image)
		})
	}
}

// workingShortURL tells nothing that the code in the path does not.
func (a Area) workingShortURL(r *ui.Request) (string, error) {
	code := r.PathValue("code")
	_, err := a.Links.Find(r.Ctx, code, r.Viewer.Address)
	return a.Links.ShortURL(code), err
}

// address returns the whole address of what is shared. It has no slug, which keeps its QR code easy to scan.
func (find findShared) address(r *ui.Request) (string, error) {
	shared, err := find(r)
	return r.BaseURL + shared.Address(""), err
}
