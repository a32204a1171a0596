package setup

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// ensure gives an object's member, first adding it with the given content if it is missing or null.
func (s *settings) ensure(parent *hujson.Value, depth int, key string, content any) *hujson.Value {
	if existing := field(parent, key); existing != nil {
		if existing.Value.Kind() == 'n' {
			existing.Value = s.encode(content, depth).Value
		}
		return existing
	}
	object := parent.Value.(*hujson.Object)
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: s.encode(content, depth)}
	member.Name.BeforeExtra = s.openLine(&object.AfterExtra, len(object.Members) == 0, depth)
	member.Value.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, member)
	return field(parent, key)
}

func (s *settings) appendTo(array *hujson.Array, depth int, content any) {
	element := s.encode(content, depth)
	element.BeforeExtra = s.openLine(&array.AfterExtra, len(array.Elements) == 0, depth)
	array.Elements = append(array.Elements, element)
}

// openLine gives the text that goes before a new last entry. A comment before
// the closing bracket is about the old last entry, so it moves into that text.
func (s *settings) openLine(closing *hujson.Extra, wasEmpty bool, depth int) hujson.Extra {
	comment := comments(*closing)
	*closing = (*closing)[len(comment):]
	if wasEmpty {
		*closing = hujson.Extra(s.newline + strings.Repeat(s.indent, depth-1))
	}
	return slices.Concat(comment, hujson.Extra(s.newline+strings.Repeat(s.indent, depth)))
}

func comments(extra hujson.Extra) hujson.Extra { return bytes.TrimRight(extra, " \t\r\n") }

// dropMembers removes the members that drop picks, and reports whether that left the object empty.
func dropMembers(value *hujson.Value, drop func(*hujson.ObjectMember) bool) (emptied bool) {
	if len(members(value)) == 0 {
		return false
	}
	object := value.Value.(*hujson.Object)
	return dropEntries(&object.Members, &object.AfterExtra, drop, func(m *hujson.ObjectMember) *hujson.Extra { return &m.Name.BeforeExtra })
}

// dropElements is dropMembers for an array.
func dropElements(value *hujson.Value, drop func(*hujson.Value) bool) (emptied bool) {
	if len(elements(value)) == 0 {
		return false
	}
	array := value.Value.(*hujson.Array)
	return dropEntries(&array.Elements, &array.AfterExtra, drop, func(v *hujson.Value) *hujson.Extra { return &v.BeforeExtra })
}

// dropEntries hands a comment before a dropped entry on to what follows it.
func dropEntries[T any](entries *[]T, closing *hujson.Extra, drop func(*T) bool, before func(*T) *hujson.Extra) bool {
	for i := range slices.Backward(*entries) {
		if !drop(&(*entries)[i]) {
			continue
		}
		next := closing
		if i+1 < len(*entries) {
			next = before(&(*entries)[i+1])
		}
		if lead := *before(&(*entries)[i]); len(comments(lead)) > 0 {
			if bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
				lead = comments(lead)
			}
			*next = slices.Concat(lead, *next)
		}
		*entries = slices.Delete(*entries, i, i+1)
	}
	if len(*entries) > 0 || len(comments(*closing)) > 0 {
		return false
	}
	*closing = nil
	return true
}
