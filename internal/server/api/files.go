package api

import (
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/server"
)

// sandbox lets a file run nothing and fetch nothing. An SVG keeps its own styles, pictures and fonts.
const sandbox = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"

// fileRoutes serve uploads. An address is all the proof that they take, except on a site for members.
func (a *API) fileRoutes() {
	for _, pattern := range []string{"GET /media/{id}", "GET /media/{id}/{name}"} {
		a.server.Handle(server.Route{Pattern: pattern, Who: server.Static, Stream: true}, a.surface, a.serveFile)
	}
}

func (a *API) serveFile(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	content, err := a.openFile(r)
	if err != nil {
		header.Set("Cache-Control", "no-store")
		writeProblem(w, r, err)
		return
	}
	defer content.Close()
	caches := "private"
	if content.Public {
		caches = "public"
	}
	header.Set("Cache-Control", fmt.Sprintf("%s, max-age=%d", caches, int(content.MaxAge.Seconds())))
	header.Set("Content-Type", content.Type)
	if content.SaveAs != "" {
		// An <img> heeds neither of these. Opened any other way, the file is saved, or at least has no origin.
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": content.SaveAs})
		header.Set("Content-Disposition", disposition)
		header.Set("Content-Security-Policy", sandbox)
	}
	header.Set("ETag", `"`+content.Name+`"`)
	http.ServeContent(w, r, "", time.Time{}, content)
}

func (a *API) openFile(r *http.Request) (*media.Content, error) {
	ctx, upload := r.Context(), id.OrNone(r.PathValue("id"))
	site, err := a.Policy.Site(ctx)
	if err != nil {
		return nil, err
	}
	if site.MembersOnly {
		if err := a.requireReader(r, upload); err != nil {
			return nil, err
		}
	}
	content, err := a.Media.Open(ctx, upload, r.PathValue("name"), r.URL.Query().Get("pass"))
	if err != nil {
		return nil, err
	}
	content.Public = content.Public && !site.MembersOnly
	return content, nil
}

// requireReader takes a page's cookie or a program's token. The logo and the icon need neither, since the page for
// signing in shows them.
func (a *API) requireReader(r *http.Request, upload id.ID) error {
	options, err := a.Policy.Options(r.Context())
	if err != nil {
		return err
	}
	if upload == options.LogoID || upload == options.IconID {
		return nil
	}
	v, err := a.identify(r)
	if cookies := r.CookiesNamed(server.LoginCookie); err == nil && !v.SignedIn() && len(cookies) > 0 {
		v, err = a.Accounts.ViewerOfCookie(r.Context(), cookies[0].Value)
	}
	if err != nil {
		return err
	}
	return access.Site{MembersOnly: true}.MayRead(v)
}

// MountUploads adds the route at which a store without a server of its own
// receives the requests that it has signed.
func MountUploads(srv *server.Server, path string, receive func(*http.Request) error) {
	route := server.Route{Pattern: "PUT " + path + "{key...}", Who: server.Static, Stream: true}
	srv.Handle(route, &server.Surface{Fail: writeProblem},
		withProblems(func(_ http.ResponseWriter, r *http.Request) error {
			return receive(r)
		}))
}

// download adds a route from which a member gets a file.
func (a *API) download(
	op operation, name string, prepare func(*http.Request) (server.Download, error), params ...*huma.Param,
) {
	described := op.describe()
	described.Responses = map[string]*huma.Response{
		"200": {Description: "The file", Content: map[string]*huma.MediaType{server.DownloadType(name): {}}},
	}
	if strings.Contains(described.Path, "{id}") {
		described.Parameters = []*huma.Param{
			{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}},
		}
	}
	described.Parameters = append(described.Parameters, params...)
	a.huma.OpenAPI().AddOperation(&described)
	a.serve(server.Route{Pattern: "GET " + Prefix + described.Path, Who: server.Members, Stream: true},
		func(w http.ResponseWriter, r *http.Request) error {
			file, err := prepare(r)
			if err != nil {
				return err
			}
			server.SendDownload(w, r, name, file)
			return nil
		})
}
