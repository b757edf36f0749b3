package install

import (
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // the forms in which a logo is stored
	_ "image/png"

	"golang.org/x/sync/semaphore"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/preview"
	"plaza/internal/server/web/ui"
)

type iconFile struct {
	path    string
	size    int
	purpose string // in the manifest, which leaves out an icon without one
}

var iconFiles = []iconFile{
	{ui.SmallIcon, 192, "any"}, {"/icon-512.png", 512, "any"}, {"/icon-maskable.png", 512, "maskable"},
	{ui.TouchIcon, 180, ""},
}

type iconKey struct {
	preview.Icon

	logo id.ID
}

// icons draws one icon at a time, since a logo takes some megabytes, and keeps the latest.
type icons struct {
	media   *media.Service
	drawing *semaphore.Weighted
	drawn   *cache.Memo[iconKey]
}

func newIcons(uploads *media.Service) icons {
	const cacheBytes = 4 << 20
	return icons{media: uploads, drawing: semaphore.NewWeighted(1), drawn: cache.NewMemo[iconKey](cacheBytes)}
}

func (i icons) serve(file iconFile) ui.Handler {
	return func(r *ui.Request) error {
		site := r.Site()
		icon := preview.Icon{
			Name: site.Name, Colour: site.Colour().Light().Accent, Size: file.size,
			Maskable: file.purpose == "maskable",
		}
		key := iconKey{icon, site.Icon()}
		png, err := i.drawn.Get(key, func() (string, error) { return i.draw(r.Ctx, key) })
		if err != nil {
			return fmt.Errorf("draw an icon: %w", err)
		}
		return r.Send("image/png", "public, max-age=3600", []byte(png))
	}
}

func (i icons) draw(ctx context.Context, key iconKey) (string, error) {
	if err := i.drawing.Acquire(ctx, 1); err != nil {
		return "", fmt.Errorf("wait for a turn: %w", err)
	}
	defer i.drawing.Release(1)
	logo, err := i.loadLogo(ctx, key.logo)
	if err != nil {
		return "", fmt.Errorf("read the logo: %w", err)
	}
	png, err := preview.DrawIcon(key.Icon, logo)
	return string(png), err
}

// loadLogo returns nil if there is no logo, or it is an SVG or an animation.
func (i icons) loadLogo(ctx context.Context, logo id.ID) (picture image.Image, err error) {
	if logo == 0 {
		return nil, nil
	}
	file, err := i.media.Open(ctx, logo, "", "")
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Type == "image/png" || file.Type == "image/jpeg" {
		picture, _, err = image.Decode(file)
	}
	return picture, err
}
