package web

import (
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/brainmod/brainmod/internal/text"
)

// view is the dot of every page.
type view struct {
	Page any // the page's own data

	Login           string
	GitHub          bool
	Navigation      []link
	Notice, Problem string
	Form            url.Values
	Path, Address   string
}

type link struct {
	Name, Path string
	Current    bool
}

func navigation(path string) []link {
	links := []link{{Name: "Teams", Path: "/"}, {Name: "Notes", Path: "/notes"}, {Name: "Connect", Path: "/connect"}, {Name: "Account", Path: "/account"}}
	section, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	for i, link := range links {
		links[i].Current = link.Path == "/"+section || strings.EqualFold(link.Name, section)
	}
	return links
}

// render answers with templates/pages/NAME.html inside the layout.
func (v *visit) render(name string, page any) error {
	html, err := v.site.execute(name, "layout", view{
		Page: page, Login: v.actor.Login, GitHub: v.site.Accounts.HasGitHub(), Navigation: navigation(v.r.URL.Path),
		Notice: v.takeCookie(noticeCookie), Problem: v.problem, Form: v.form, Path: v.r.URL.EscapedPath(), Address: v.address,
	})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	io.WriteString(v.w, html) //nolint:errcheck // the visitor left
	return nil
}

// execute cleans its whole output, so that no template can forget to: a bidi or
// control character in anyone's text shows as U+FFFD and reorders nothing.
func (s *Site) execute(page, name string, data any) (string, error) {
	var html strings.Builder
	err := s.pages()[page].ExecuteTemplate(&html, name, data)
	return text.Clean(html.String()), err
}

func (s *Site) parsePages() map[string]*template.Template {
	parts := template.Must(template.New("").Funcs(template.FuncMap{
		"asset":     s.assetURL,
		"ago":       func(t time.Time) string { return text.Ago(s.Now().Sub(t)) },
		"date":      func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"count":     text.Count,
		"initial":   initial,
		"repoLabel": repoLabel,
		"typed":     typed,
		"isURL":     func(link string) bool { return strings.Contains(link, "://") },
	}).ParseFS(files, "templates/parts/*.html"))

	pages := map[string]*template.Template{}
	entries, _ := files.ReadDir("templates/pages") // embedded, so it cannot fail
	for _, entry := range entries {
		page := template.Must(parts.Clone())
		pages[strings.TrimSuffix(entry.Name(), ".html")] = template.Must(page.ParseFS(files, "templates/pages/"+entry.Name()))
	}
	return pages
}

func initial(name string) string {
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return string(r)
		}
	}
	return "#"
}

// typed escapes the value of a form field. It writes as character references what
// execute would replace, so that saving a form alters nothing that was in it.
func typed(value string) template.HTML {
	var escaped strings.Builder
	for _, r := range template.HTMLEscapeString(strings.ReplaceAll(value, "\r\n", "\n")) {
		if char := string(r); text.Clean(char) == char {
			escaped.WriteString(char)
		} else {
			fmt.Fprintf(&escaped, "&#%d;", r)
		}
	}
	return template.HTML(escaped.String())
}
