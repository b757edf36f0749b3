package importer_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type illustrated struct {
	ID, Body, HTML string
	CoverURL       string `json:"cover_url"`
}

func onlyPost(t *testing.T, site *apptest.Site) illustrated {
	site.Drain()
	posts := apptest.All[illustrated](site.Visitor(), "/posts")
	if len(posts) != 1 {
		t.Fatalf("%d posts", len(posts))
	}
	return apptest.As[illustrated](site.Visitor().Get("/posts/" + posts[0].ID))
}

var shownImage = regexp.MustCompile(`<img src="[^"]*?(/media/[^"]+)"[^>]* width="(\d+)"`)

// widthsIn returns the widths of a post's images, each of which a visitor must be able to load.
func widthsIn(site *apptest.Site, p illustrated) (widths []string) {
	for _, m := range shownImage.FindAllStringSubmatch(p.HTML, -1) {
		site.Visitor().At(http.MethodGet, m[1], nil).Want(http.StatusOK)
		widths = append(widths, m[2])
	}
	return widths
}

func TestAnImportBringsItsImagesAlongOnce(t *testing.T) {
	t.Parallel()
	const matter = "---\ntitle: Trip\ndate: 2024-01-02\ncover:\n  image: top.png\n---\n"
	dir := writeFiles(t, map[string]string{
		"blog/hugo.toml": "", "secret.png": pngOf(t, 99),
		"blog/static/img/root.png": pngOf(t, 11), "blog/content/trip/图 一.png": pngOf(t, 12),
		"blog/content/trip/copy.png":      pngOf(t, 12),
		"blog/content/trip/sub/b (1).png": pngOf(t, 13), "blog/content/trip/index/asset.png": pngOf(t, 14),
		"blog/content/trip/top.png":  pngOf(t, 15),
		"blog/content/trip/logo.svg": `<svg xmlns="http://www.w3.org/2000/svg"><g>`,
		"blog/content/trip/index.md": matter + strings.Join([]string{
			"![](/img/root.png#center)", `![]({{ site.baseurl }}/img/root.png)`,
			`![]({{ "/img/root.png" | relative_url }})`,
			"![](%E5%9B%BE%20%E4%B8%80.png)", "![](./copy.png)", `![](sub\b (1).png)`, "{% asset_img asset.png %}",
			"<p align=\"center\">\n    <img src=\"图 一.png\">\n</p>",
			"![](absent.png) ![](logo.svg) ![](../../../secret.png) ![](link.png) ![](sub)",
		}, "\n\n"),
	})
	err := os.Symlink(filepath.Join(dir, "secret.png"), filepath.Join(dir, "blog/content/trip/link.png"))
	if err != nil {
		t.Skip(err)
	}
	site, open := withCommands(t)
	site.Member("amy")
	command := open()

	got := importPath(t, command, filepath.Join(dir, "blog/content"))
	apptest.Are(t, "posts, files and losses", []int{got.Published, got.Files, got.Losses}, 1, 5, 5)
	for _, part := range []string{
		`lost the image "absent.png" is left out: there is no such file`, `"logo.svg" is left out: `,
		"cut off",
		`"../../../secret.png" is left out`, `"link.png" is left out`, `"sub" is left out: it is not a plain file`,
	} {
		apptest.Contains(t, got.said(), part, true)
	}
	p := onlyPost(t, site)
	apptest.Are(t, "widths", widthsIn(site, p), "11", "11", "11", "12", "12", "13", "14", "12")
	apptest.Contains(t, p.CoverURL, "-15.", true)

	uploads := site.Rows("media WHERE state = 'ready'")
	got = importPath(t, command, filepath.Join(dir, "blog"))
	apptest.Are(t, "known, updated and lost again", []int{got.Known, got.Updated, got.Losses}, 1, 0, 5)
	apptest.Equal(t, "uploads", site.Rows("media WHERE state = 'ready'"), uploads)
}

func TestTheImagesOfAnImportedDraftComeOutWithIt(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, map[string]string{
		"_drafts/a.md": "![](/assets/a.png)", "_posts/a.md": "![](/assets/a.png)", "assets/a.png": pngOf(t, 11),
	})
	site, open := withCommands(t)
	site.Member("amy")
	command := open()
	got := importPath(t, command, filepath.Join(dir, "_drafts"))
	apptest.Are(t, "drafts and files", []int{got.Drafts, got.Files}, 1, 1)
	apptest.Equal(t, "uploads that others see", site.Rows("media WHERE audience > 0"), 0)

	importPath(t, command, filepath.Join(dir, "_posts", "a.md"))
	p := onlyPost(t, site)
	apptest.Are(t, "widths", widthsIn(site, p), "11")
	apptest.Contains(t, p.HTML, "pass=", false)
}

func TestAnImportShowsAnSVGButTakesNoneAsACover(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, map[string]string{
		"flow.svg": `<svg width="21" height="10"/>`,
		"post.md":  "---\ntitle: Flow\ncover: flow.svg\n---\n![](flow.svg)",
	})
	site, open := withCommands(t)
	site.Member("amy")

	got := importPath(t, open(), dir)
	apptest.Equal(t, "published", got.Published, 1)
	apptest.Contains(t, got.said(), `the cover "flow.svg" is left out`, true)
	p := onlyPost(t, site)
	apptest.Contains(t, p.HTML, `.svg" width="21"`, true)
	apptest.Equal(t, "cover", p.CoverURL, "")
}

func TestAPictureThatIsOnlyLinkedToIsKeptWithItsPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	importPath(t, site.App, writeFiles(t, map[string]string{"a.md": "[full size](big.png)", "big.png": pngOf(t, 11)}))
	site.Clock.Advance(48 * time.Hour)
	p := onlyPost(t, site)
	link := regexp.MustCompile(`<a href="[^"]*?(/media/[^"]+)">full size`).FindStringSubmatch(p.HTML)
	if link == nil {
		t.Fatalf("no link in %s", p.HTML)
	}
	site.Visitor().At(http.MethodGet, link[1], nil).Want(http.StatusOK)
}
