package view

import "github.com/a-h/templ"

// icon is not a template, whose set-up would cost more than its few bytes, a hundred times a page.
func icon(f *Frame, symbol string) templ.Component {
	return templ.Raw(`<svg class="icon" aria-hidden="true"><use href="` + f.Assets.Path("icons.svg#") + templ.EscapeString(symbol) + `"></use></svg>`)
}
