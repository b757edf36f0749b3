package bench

// The parts of the API's replies that the benchmark reads. They are spelled out here, not imported,
// so that the benchmark sees the server as any other program does.

type tokens struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token"`
	ExpiresIn    int    `json:"expires_in"`
}

type user struct {
	Username string `json:"username"`
}

type post struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	HTML   string `json:"html"`
	Author user   `json:"author"`
	Counts struct {
		Likes    int `json:"likes"`
		Comments int `json:"comments"`
	} `json:"counts"`
	Viewer *struct {
		Liked bool `json:"liked"`
	} `json:"viewer"`
}

// sameAs compares what a post shows both in a list and alone.
func (p post) sameAs(want post) bool {
	return p.ID != "" && p.ID == want.ID && p.Title == want.Title && p.Author == want.Author
}

// isWhole compares what a member gets of a post that they open.
func (p post) isWhole(want post) bool {
	return p.sameAs(want) && p.Body == want.Body && p.HTML != "" && p.Viewer != nil
}

type postPage struct {
	Items      []post `json:"items"`
	NextCursor string `json:"next_cursor"`
}

type comment struct {
	ID     string `json:"id"`
	Body   string `json:"body"`
	HTML   string `json:"html"`
	Author user   `json:"author"`
}

type order struct {
	ID           string `json:"id"`
	DropID       string `json:"drop_id"`
	State        string `json:"state"`
	Buyer        user   `json:"buyer"`
	Instructions string `json:"instructions"`
}
