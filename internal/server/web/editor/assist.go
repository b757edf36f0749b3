package editor

import (
	"net/http"

	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/ui"
)

// previewReply is what preview.js shows.
type previewReply struct {
	HTML     string `json:"html"`
	Problems string `json:"problems"` // HTML
	Words    string `json:"words"`
	Language string `json:"language"`
}

func (a Area) showPreview(r *ui.Request) error {
	content := post.Content{Title: r.Form.Get("title"), Body: r.Form.Get("body"), Language: r.Form.Get("language")}
	rendered, err := a.Posts.Preview(r.Ctx, r.Viewer, content)
	if err != nil {
		return a.refuseEdit(r, err)
	}
	if !r.WantsJSON() {
		return a.showEditor(r, ui.Form{Values: r.Form}, editorState{Preview: &rendered})
	}
	reply := previewReply{HTML: rendered.HTML, Words: wordCount(r.View(), &rendered), Language: rendered.Language}
	if content.Language != "" {
		reply.Language = content.Language
	}
	reply.Problems, err = r.Fragment(problemList(r.View(), rendered.Problems))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, reply)
}

func wordCount(v *ui.View, rendered *post.Rendered) string {
	return v.Count("editor.words", int64(rendered.Words))
}

// pasteReply has no Markdown if the plain text should stay.
type pasteReply struct {
	Markdown string `json:"markdown"`
	Notice   string `json:"notice"`
}

func (a Area) convertPaste(r *ui.Request) error {
	converted, err := a.Posts.FromRichText(r.Ctx, r.Viewer, r.Form.Get("html"))
	if err != nil {
		return err
	}
	reply := pasteReply{Markdown: converted.Markdown}
	if converted.LostPictures > 0 {
		reply.Notice = r.Language().T("editor.pictures_lost")
	}
	return r.JSON(http.StatusOK, reply)
}

const mostCompletions = 6

type completion struct {
	Value  string `json:"value"`
	Detail string `json:"detail,omitempty"`
}

type completionReply struct {
	Completions []completion `json:"completions"`
}

// completeMention offers the author's contacts after a bare @, and then whoever search finds.
func (a Area) completeMention(r *ui.Request) error {
	people, err := a.peopleNamed(r, r.Query("q"))
	if err != nil {
		return err
	}
	reply := completionReply{Completions: []completion{}}
	for _, p := range ui.First(mostCompletions, people) {
		offered := completion{Value: p.Username}
		if p.DisplayName != p.Username {
			offered.Detail = p.DisplayName
		}
		reply.Completions = append(reply.Completions, offered)
	}
	return r.JSON(http.StatusOK, reply)
}

func (a Area) peopleNamed(r *ui.Request, prefix string) ([]*social.Person, error) {
	if prefix == "" {
		return a.Social.Contacts(r.Ctx, r.Viewer, mostCompletions)
	}
	found, err := a.Search.People(r.Ctx, r.Viewer, prefix, page.Request{Limit: mostCompletions})
	return found.Items, err
}

func (a Area) completeTag(r *ui.Request) error {
	tags, err := a.Posts.CompleteTag(r.Ctx, r.Viewer, r.Query("q"), mostCompletions)
	if err != nil {
		return err
	}
	reply := completionReply{Completions: []completion{}}
	for _, tag := range tags {
		reply.Completions = append(reply.Completions, completion{Value: tag})
	}
	return r.JSON(http.StatusOK, reply)
}

// shortcut is a command with its key, which is pressed with Ctrl or ⌘.
type shortcut struct {
	Command string
	Keys    string // as commands.js names them
	Cap     string // as the key is labelled
}

var shortcuts = []shortcut{
	{"bold", "KeyB", "B"}, {"italic", "KeyI", "I"}, {"strike", "Shift+KeyX", "X"}, {"link", "KeyK", "K"},
	{"code", "KeyE", "E"}, {"formula", "Shift+KeyE", "E"}, {"footnote", "Shift+KeyF", "F"},
	{"heading", "Shift+Digit2", "2"}, {"subheading", "Shift+Digit3", "3"}, {"numbered", "Shift+Digit7", "7"},
	{"list", "Shift+Digit8", "8"}, {"quote", "Shift+Digit9", "9"},
	{"save", "KeyS", "S"}, {"preview", "Backslash", `\`}, {"settings", "Semicolon", ";"}, {"shortcuts", "Slash", "/"},
}
