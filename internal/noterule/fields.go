package noterule

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/brainmod/brainmod/internal/secrets"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// Limits, in characters.
const (
	MaxText   = 500
	MaxArea   = 200
	MaxQuery  = 10_000
	maxTag    = 40
	maxLink   = 300
	maxReason = 300
	maxItems  = 20
	minID     = 16
	maxID     = 64
)

// A checker gives each field in its stored form, and keeps the first fault.
// No message quotes a value before the secret scan has passed it.
type checker struct{ err error }

func (c *checker) fail(format string, args ...any) {
	if c.err == nil {
		c.err = wire.Invalid(format, args...)
	}
}

func (c *checker) prose(field, value string, limit int) string {
	value = strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(value, "\r\n", "\n"), "\r", "\n"))
	if c.err == nil {
		c.err = text.Check("the "+field, value, limit)
	}
	if c.err == nil {
		c.err = secrets.Check(field, value)
	}
	return value
}

func (c *checker) line(field, value string, limit int) string {
	value = c.prose(field, value, limit)
	if strings.ContainsFunc(value, unicode.IsControl) {
		c.fail("the %s must be one line, with no control characters", field)
	}
	return value
}

func (c *checker) text(value string) string {
	if value = c.prose("text", value, MaxText); value == "" {
		c.fail("a note needs some text")
	}
	return value
}

func (c *checker) kind(value string) string { return c.oneOf("kind", value, Kinds()...) }

func (c *checker) confidence(value string) string {
	return c.oneOf("confidence", value, wire.Tentative, wire.Confirmed, wire.Deprecated)
}

func (c *checker) oneOf(field, value string, choices ...string) string {
	value = cmp.Or(strings.ToLower(strings.TrimSpace(value)), choices[0])
	if !slices.Contains(choices, value) {
		c.fail("the %s must be one of %s", field, strings.Join(choices, ", "))
	}
	return value
}

// path takes a leading slash to mean the top of the repo.
func (c *checker) path(field, value string) string {
	if value = c.line(field, value, MaxArea); value == "" {
		return ""
	}
	value = path.Clean(strings.TrimLeft(strings.ReplaceAll(value, `\`, "/"), "/"))
	if value == ".." || strings.HasPrefix(value, "../") {
		c.fail("the %s %q is outside the repo", field, value)
	} else if value != strings.TrimSpace(value) {
		c.fail("the %s %q has a stray space beside a slash", field, value)
	}
	return value
}

func (c *checker) paths(values []string) []string {
	return c.list("pinned paths", values, func(value string) string {
		if value = c.path("pinned path", value); strings.Contains(value, "*") {
			c.fail("the pinned path %q is a glob: pin files or folders", value)
		}
		return value
	})
}

func (c *checker) tags(values []string) []string {
	return c.list("tags", values, func(value string) string {
		tag := Tag(c.line("tag", value, maxTag))
		if strings.Contains(tag, ",") {
			c.fail("the tag %q holds a comma", tag)
		}
		return tag
	})
}

// Tag is the stored form of a tag as someone typed it.
func Tag(typed string) string {
	return strings.ToLower(strings.TrimLeftFunc(strings.TrimSpace(typed), func(r rune) bool { return r == '#' || unicode.IsSpace(r) }))
}

func (c *checker) links(values []string) []string {
	return c.list("links", values, func(value string) string {
		if strings.Contains(value, ":") {
			return c.url("link", value)
		}
		return c.line("link", value, maxLink)
	})
}

func (c *checker) url(field, value string) string {
	if value = c.line(field, value, maxLink); value == "" {
		return ""
	}
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		c.fail("the %s must be an http or https URL with no credentials in it", field)
	}
	return value
}

func (c *checker) list(field string, values []string, clean func(string) string) (kept []string) {
	if len(values) > maxItems {
		c.fail("a note has at most %d %s, and this one has %d", maxItems, field, len(values))
		return nil
	}
	for _, value := range values {
		if value = clean(value); value != "" && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func (c *checker) expiry(at time.Time) time.Time {
	if at = at.UTC(); !at.IsZero() && (at.Year() < 1970 || at.Year() > 9999) {
		c.fail("the expiry must be between the years 1970 and 9999")
	}
	return at.Truncate(time.Millisecond)
}

func (c *checker) commit(value string) string {
	if len(value) > 64 || strings.Trim(value, "0123456789abcdef") != "" {
		c.fail("a commit id is hexadecimal")
	}
	return value
}

func (c *checker) id(value string) string {
	if len(value) < minID || !isIDText(value) {
		c.fail("an id is %d to %d lower-case letters, digits and dashes", minID, maxID)
	}
	return value
}

func isIDText(value string) bool {
	return len(value) <= maxID && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// ParseTime reads a date, from midnight UTC, or a time with its zone.
func ParseTime(typed string) (_ time.Time, ok bool) {
	typed = strings.Replace(strings.ToUpper(strings.TrimSpace(typed)), " ", "T", 1)
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, typed); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
