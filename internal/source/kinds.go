package source

import (
	"slices"
	"strings"
	"time"
)

// kind is a type of value: how to read it, and how the schemas and the reference describe it.
type kind[V any] struct {
	shape
	read func(value any) (V, error)
}

// shape is what can be said of a value without reading it.
type shape struct {
	label    string   // in the reference
	types    []string // of JSON Schema
	choices  []string
	min, max int64 // of an integer
}

var boolean = kind[bool]{shape{label: "true or false", types: []string{"boolean"}}, func(value any) (bool, error) {
	on, ok := value.(bool)
	if !ok {
		return false, faultf("write true or false, without quotes", "the value is %s", describe(value))
	}
	return on, nil
}}

func number(least, most int) kind[int] {
	form := shape{label: "number", types: []string{"integer"}, min: int64(least), max: int64(most)}
	return kind[int]{form, func(value any) (int, error) {
		n, ok := value.(int64)
		if !ok {
			return 0, faultf("write a whole number, without quotes or separators", "the value is %s", describe(value))
		}
		if n < form.min || n > form.max {
			return 0, faultf("", "%d is not between %d and %d", n, least, most)
		}
		return int(n), nil
	}}
}

// text is a string that parse checks and converts.
func text[V any](label string, parse func(string) (V, error)) kind[V] {
	return kind[V]{shape{label: label, types: []string{"string"}}, func(value any) (V, error) {
		s, ok := value.(string)
		if !ok {
			var none V
			return none, faultf("write one text, in quotes", "the value is %s", describe(value))
		}
		return parse(s)
	}}
}

// oneOf is one of several words, in any letter case.
func oneOf[V ~string](words ...V) kind[V] {
	var choices, quoted []string
	for _, word := range words {
		choices, quoted = append(choices, string(word)), append(quoted, quote(string(word)))
	}
	label := strings.Join(quoted[:len(quoted)-1], ", ") + " or " + quoted[len(quoted)-1]
	k := text(label, func(written string) (V, error) {
		word := V(strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(written))))
		if !slices.Contains(words, word) {
			return "", faultf("write "+label, "%s is not a choice", shown(written))
		}
		return word, nil
	})
	k.choices = choices
	return k
}

// choice is one of two words; it reads as true for the second.
func choice(off, on string) kind[bool] {
	return converted(oneOf(off, on), func(word string) bool { return word == on })
}

// negated is true or false, and reads as the opposite.
var negated = converted(boolean, func(on bool) bool { return !on })

func converted[V, W any](k kind[V], convert func(V) W) kind[W] {
	return kind[W]{k.shape, func(value any) (W, error) {
		v, err := k.read(value)
		return convert(v), err
	}}
}

// date is a day, bare as TOML has it or in quotes. It reads as YYYY-MM-DD.
var date = kind[string]{shape{label: "date", types: []string{"string"}}, func(value any) (string, error) {
	switch value := value.(type) {
	case time.Time:
		if value.Year() > 0 { // a bare time of day has none
			return value.Format(time.DateOnly), nil
		}
	case string:
		return ParseDay(value)
	}
	return "", faultf(dateHint, "the value is not a day")
}}

// listOf is a list of strings, or a single one. Repeats and blank items are left out, and an empty list is nil.
func listOf(label string, parse func(string) (string, error)) kind[[]string] {
	return kind[[]string]{shape{label: label, types: []string{"string", "array"}}, func(value any) ([]string, error) {
		items, ok := value.([]any)
		if !ok {
			items = []any{value}
		}
		var list []string
		seen := map[string]bool{}
		for _, item := range items {
			s, ok := item.(string)
			if !ok {
				return nil, faultf(`write texts in quotes, as in ["a", "b"]`, "the value holds %s", describe(item))
			}
			if strings.TrimSpace(s) == "" {
				continue
			}
			parsed, err := parse(s)
			if err != nil {
				f := asFault(err)
				return nil, &fault{f.message, f.hint, s}
			}
			if !seen[parsed] {
				list, seen[parsed] = append(list, parsed), true
			}
		}
		return slices.Clip(list), nil
	}}
}

// describe names the type of a TOML value. It never repeats the value, which may be a misplaced secret.
func describe(value any) string {
	switch value.(type) {
	case string:
		return "text"
	case bool:
		return "true or false"
	case int64:
		return "a number"
	case float64:
		return "a number with a point"
	case []any:
		return "a list"
	case table, []table:
		return "a table"
	}
	return "a date or time"
}
