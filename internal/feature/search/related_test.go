package search_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/db/dbtest"
)

func TestRelatedPostsShareRareWords(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy, bob, cat := site.Member("amy"), site.Member("bob"), site.Member("cat")
	amy.Publish("Taxes", body("The forms"))
	bob.Publish("Bicycles", body("The chain"))
	bob.Publish("Breakfast", body("The sourdough"))
	bob.Publish("Sourdough starter", apptest.JSON{"visibility": "followers"})
	p := amy.Publish("Feeding a sourdough starter", body("The flour"))
	site.Drain()
	related := p.Path() + "/related"
	apptest.Are(t, "the similar, then the author's", amy.Titles(related), "Breakfast", "Taxes")

	cat.Publish("My sourdough starter", body("The flour"))
	site.Drain()
	apptest.Are(t, "with a new post", bob.Titles(related), "My sourdough starter", "Breakfast", "Taxes")
	cat.Block(bob)
	apptest.Are(t, "across a block", bob.Titles(related), "Breakfast", "Taxes")
	amy.Edit(p, apptest.JSON{"visibility": "private"})
	bob.Get(related).Want(404)
}

func TestOnlyAPaidPostsTeaserRelatesIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy, bob := site.Seller("amy"), site.Member("bob")
	amy.AddTier("Friends")
	paid := amy.Publish("Notes", apptest.JSON{"visibility": "paid", "body": "Walrus.\n\n<!--paywall-->\n\nNarwhal."})
	bob.Publish("Walrus")
	narwhal := site.Member("cat").Publish("Narwhal", body("Tusks"))
	site.Drain()
	apptest.Are(t, "from it", amy.Titles(paid.Path()+"/related"), "Walrus")
	apptest.Are(t, "to it", amy.Titles(narwhal.Path()+"/related"))
}

func TestAnArticleOpensWhenTheIndexFails(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy := site.Member("amy")
	amy.Publish("Earlier")
	p := amy.Publish("Title")
	site.Drain()
	if dbtest.OnPostgres() {
		site.Exec("ALTER TABLE search_state RENAME edition TO broken")
		defer site.Exec("ALTER TABLE search_state RENAME broken TO edition")
	} else if err := site.Index.Close(); err != nil {
		t.Fatal(err)
	}
	apptest.Contains(t, amy.Browser().Get("/p/"+p.ID).Want(200).Body, "Earlier", true)
	apptest.Contains(t, site.Log(), "finding related posts failed", true)
}
