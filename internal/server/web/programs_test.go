package web_test

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/feature/webhook"
)

func TestAWebhookIsManagedWithPlainForms(t *testing.T) {
	t.Parallel()
	endpoint := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(endpoint.Close)
	site := apptest.Start(t, func(c *apptest.Config) { c.FetchAllow = []string{"127.0.0.1"} })
	amy := site.Admin("amy").Browser()
	body := page(amy, "/admin/webhooks")
	apptest.Contains(t, body, "webhook_event.", false) // each has its words
	add := formIn(t, body, "/admin/webhooks").with("endpoint", endpoint.URL, "description", "<i>Chat</i>")
	body = add.send(amy).Want(http.StatusUnprocessableEntity).Body
	apptest.Contains(t, body, "Choose at least one event", true)
	apptest.Contains(t, body, `value="`+endpoint.URL+`"`, true)

	body = doubleClick(t, amy, add.with("events", "post.published")).Want(http.StatusOK).Body
	secret, path := captures(body, `>(whsec_.*?)<`)[0], captures(body, `primary" href="(/admin/webhooks/\d+)"`)[0]
	apptest.Equal(t, "webhooks", site.Rows("webhooks"), 1)
	apptest.Contains(t, page(amy, "/admin/webhooks"), "&lt;i&gt;Chat", true)
	apptest.Contains(t, page(amy, path), secret[len("whsec_"):][:10], false)

	delivery := send(amy, path+"/test")
	site.Drain()
	apptest.Contains(t, page(amy, delivery), "HTTP 200", true)
	apptest.Equal(t, "next", send(amy, delivery), delivery)
	site.Drain()
	apptest.Contains(t, page(amy, path), "2 attempts", true)

	forms := formsOf(t, path, page(amy, path))
	edit := forms[slices.IndexFunc(forms, func(f pageForm) bool { return f.action == path })]
	edit.with("description", "One tab").send(amy).Want(http.StatusSeeOther)
	body = edit.with("description", "Another tab").send(amy).Want(http.StatusConflict).Body
	apptest.Contains(t, body, `value="Another tab"`, true)
	apptest.Are(t, "versions", slices.Compact(captures(body, `name="version" value="(\d+)"`)), "2")

	send(amy, path+"/enabled", "on", "0")
	apptest.Contains(t, page(amy, path), "An admin has disabled it", true)
	formIn(t, page(amy, path+"/delete"), path+"/delete").send(amy).Want(http.StatusSeeOther)
	apptest.Equal(t, "what is left", site.Rows("webhooks")+site.Rows("webhook_deliveries"), 0)
}

func TestTheReferenceHasEveryOperationTypeAndEventOnLightPages(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	visitor, links := site.Visitor().Browser(), `href="(/developers/[\w/]+)"`
	var operations []string
	seen := map[string]bool{}
	for queue := []string{"/developers"}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		body := page(visitor, queue[0])
		queue = append(queue, captures(body, links)...)
		apptest.Equal(t, queue[0]+" is under 120 kB", len(body) < 120_000, true)
		apptest.Are(t, "strings that are missing", captures(body, `(api_(?:doc|data|subject|callers)\.\w*)`))
		for _, part := range strings.Split(body, `<section id="`)[1:] {
			method := captures(part, `data-method="(\w+)"`)
			if method != nil {
				operations = append(operations, method[0]+" /api/v1"+captures(part, `</b> <span>(.*?)</span>`)[0])
				apptest.Contains(t, part, `class="api-code">curl `, true)
			}
		}
	}
	var routes []string
	for _, route := range site.Routes {
		if strings.Contains(route.Pattern, " /api/v1/") && !strings.HasSuffix(route.Pattern, "/openapi.json") {
			routes = append(routes, route.Pattern)
		}
	}
	apptest.Are(t, "operations", slices.Sorted(slices.Values(operations)), slices.Sorted(slices.Values(routes))...)
	apptest.Equal(t, "a type has its page", seen["/developers/types/User"], true)
	events := page(visitor, "/developers/events")
	for _, event := range webhook.EventTypes() {
		apptest.Contains(t, events, "<code>"+event.Name+"</code>", true)
	}
	for _, path := range []string{"/developers/nothing", "/developers/types/Nothing"} {
		visitor.Get(path).Want(http.StatusNotFound)
	}
}

func TestTheReferenceSaysWhoMayCallAndItsExamplesRun(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	visitor := site.Visitor().Browser()
	entry := func(subject, operation string) string {
		_, part, _ := strings.Cut(page(visitor, "/developers/"+subject), `<section id="`+operation+`"`)
		part, _, _ = strings.Cut(part, "</section>")
		return part
	}
	apptest.Contains(t, entry("account", "create-api-key"), "Not with an API key", true)
	apptest.Contains(t, entry("webhooks", "create-webhook"), "For admins", true)
	apptest.Contains(t, entry("webhooks", "create-webhook"), "<code>admin</code>", true)
	apptest.Contains(t, entry("members", "get-me"), "<code>email_verified</code>", true)

	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the examples need curl")
	}
	run := func(subject, operation, token string) string {
		command := exec.CommandContext(t.Context(), "sh", "-c",
			captures(entry(subject, operation), `(?s)class="api-code">(.*?)</pre>`)[0]+" --silent --noproxy '*'")
		command.Env = append(command.Environ(), "ACCESS_TOKEN="+token, "API_KEY="+token)
		out, err := command.Output()
		apptest.Equal(t, "running "+operation, err, nil)
		return string(out)
	}
	run("signin", "sign-up", "")
	token := captures(run("signin", "sign-in", ""), `"access_token":"(.*?)"`)[0]
	key := captures(run("account", "create-api-key", token), `"key":"(\w+)"`)[0]
	apptest.Contains(t, run("members", "get-me", key), `"username":"amy"`, true)
}
