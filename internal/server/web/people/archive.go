package people

import (
	"fmt"
	"slices"
	"strconv"

	"plaza/internal/server/web/ui"
)

// archive lists a member's titles under their years, starting from the year in the query if there is one.
func (a Area) archive(r *ui.Request) error {
	const perPage = 100
	person, err := r.Person()
	if err != nil {
		return err
	}
	years, err := a.Posts.Years(r.Ctx, r.Viewer, person)
	if err != nil {
		return err
	}
	year, err := strconv.Atoi(r.Query("year"))
	if err != nil || !slices.Contains(years, year) {
		year = 0
	}
	paging := r.Paging()
	paging.Limit = perPage
	posts, err := a.Posts.Archive(r.Ctx, r.Viewer, person, year, paging)
	if err != nil {
		return fmt.Errorf("list the member's posts: %w", err)
	}
	return r.Render(archivePage(r.View(), person, years, year, ui.Paged(r, posts)))
}
